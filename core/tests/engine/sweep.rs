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

/// Each row's label, with a star if it holds steps.
fn labels(sweep: &Sweep) -> Vec<String> {
    sweep.rows(40).iter().map(|row| row.label() + if row.has_steps { "*" } else { "" }).collect()
}

#[test]
fn a_ramp_has_a_row_where_it_starts_and_where_it_ends() {
    let found = sweep("{mem: 'max(24, input_size * 2)', max_mem: 200}", "tool: t");
    assert_eq!(labels(&found), ["from 0 B", "over 12 GiB", "from 100 GiB"]);
    let at_a_step = "{mem: 'max(24, input_size * 2)', max_mem: 4000, cores: 2 if input_size < 12 else 8}";
    assert_eq!(labels(&sweep(at_a_step, "tool: t")), ["from 0 B", "from 12 GiB", "from 1.96 TiB"]);
}

#[test]
fn each_refusal_has_one_row_however_its_message_varies() {
    let tool = "{rules: [{if: 10 <= input_size < 50, fail: 'a {input_size}'}, {if: input_size >= 50, fail: b}]}";
    assert_eq!(labels(&sweep(tool, "tool: t")), ["from 0 B", "from 10 GiB", "from 50 GiB"]);
}

#[test]
fn a_staircase_is_one_row_and_never_crowds_out_a_change_of_destination() {
    let stairs = "{cores: 1 + int(input_size), max_cores: 64, mem: 8 if input_size < 500 else 9000}";
    assert_eq!(labels(&sweep(stairs, "tool: t")), ["from 0 B", "from 1 GiB*", "from 63 GiB", "from 500 GiB"]);
    let endless = sweep("{cores: 1 + int(input_size * 10) % 7, mem: 8 if input_size < 1500 else 9000}", "tool: t");
    let rows = endless.rows(10);
    assert_eq!((rows.len(), rows[9].ends().0.size), (10, 1500 * GIB));
}

#[test]
fn a_size_that_a_row_names_is_inside_it() {
    assert_eq!(labels(&sweep("{cores: 2 if input_size * 3 < 64 else 8}", "tool: t")), ["from 0 B", "from 21.34 GiB"]);
    for divisor in [3.0, 7.0, 0.0617, 1e3, 3e5] {
        for width in [0.0, 1e-9, 1e-4, 1.0] {
            let (low, high) = (64.0 / divisor, 64.0 / divisor + width);
            let tool = format!("{{cores: 1 + (input_size >= {low}) + 2 * (input_size > {high})}}");
            for row in sweep(&tool, "tool: t").rows(40) {
                let ((first, last), (size, text)) = (row.ends(), row.example());
                assert_eq!(allot_core::quantity::bytes(&text), Ok(size));
                assert!((first.size..=last.size).contains(&size), "{tool}: {text}");
            }
        }
    }
}
