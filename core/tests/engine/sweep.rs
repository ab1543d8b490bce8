//! The decision against input size.

use allot_core::sweep::{Sweep, scaled};
use allot_core::{Job, Options, RuleSet, SourceFile};

const GIB: i64 = 1 << 30;

fn sweep(tool: &str, job: &str) -> Sweep {
    let text = format!("tools:\n  t: {tool}\ndestinations:\n  d: {{runner: local, max_accepted_mem: 5000}}\n");
    let rules = RuleSet::load(vec![SourceFile::new("rules.yml", &text)]).unwrap();
    Sweep::new(&rules, &Job::from_text(job).unwrap(), &Options::default())
}

/// Each band's first size and status.
fn starts(sweep: &Sweep) -> Vec<(i64, &str)> {
    sweep.bands().map(|band| (band[0].size, band[0].status.as_str())).collect()
}

#[test]
fn thresholds_are_found_to_the_byte_and_smooth_growth_has_none() {
    let found = sweep("{mem: 4 + input_size * 4, cores: 2 if input_size <= 3.25 else 8}", "tool: t");
    assert_eq!(starts(&found), [(0, "ok"), (13 * GIB / 4 + 1, "ok"), (1249 * GIB + 1, "no_destination")]);
    assert!(found.exact);
}

#[test]
fn a_gap_of_one_size_between_two_rules_shows() {
    let tool = "{mem: 9000, rules: [{if: input_size < 8.5, mem: 4}, {if: input_size > 8.5, mem: 8}]}";
    let gap = 17 * GIB / 2;
    assert_eq!(starts(&sweep(tool, "tool: t")), [(0, "ok"), (gap, "no_destination"), (gap + 1, "ok")]);
}

#[test]
fn several_inputs_grow_together() {
    let found = sweep("{rules: [{if: input_size >= 10, fail: no}]}", "{tool: t, inputs: [{size: 6G}, {size: 3G}]}");
    assert_eq!(starts(&found), [(0, "ok"), (10 * GIB, "refused")]);
    assert_eq!(scaled(vec![6, 3], 10), [7, 3]);
    assert_eq!(scaled(vec![0, 0], 10), [10, 0]);
}

#[test]
fn endless_thresholds_are_cut_short_and_say_so() {
    assert!(!sweep("{cores: 1 + int(input_size * 1000003) % 7}", "tool: t").exact);
}
