//! Comparing two rule sets.

use std::rc::Rc;

use allot_core::diff::{Comparer, Report};
use allot_core::{Job, Options, RuleSet, SourceFile};

const RULES: &str = "\
global:
  default_inherits: default
  context: {per_core: 4, unused: 1}
tools:
  default: {cores: 1, mem: cores * per_core, gpus: 0}
  aligner:
    cores: 8
    env: {THREADS: '{cores}', MODE: fast}
    rules:
      - {id: large, if: input_size >= 10, cores: 16}
      - {id: huge, if: input_size >= 500, fail: Too large.}
      - {id: faulty, if: input_size == 77, cores: 1 // 0}
  trainer: {gpus: 1}
  counter: {cores: app.config.cores}
destinations:
  cpu: {runner: slurm, max_accepted_gpus: 0, max_accepted_cores: 32}
  gpu: {runner: slurm, min_accepted_gpus: 1}
";

fn comparer(edits: &[(&str, &str)]) -> Comparer {
    let edited = edits.iter().fold(RULES.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    });
    let load = |name, text| RuleSet::load(vec![SourceFile::new(name, text)]).ok().unwrap();
    Comparer::new(load("old.yml", RULES), load("new.yml", &edited))
}

fn probed(edits: &[(&str, &str)]) -> Report {
    comparer(edits).compare_all(None, &Options::default()).0
}

/// Each group's gravest effect and its causes.
fn groups(report: &Report) -> Vec<String> {
    let causes = |causes: &[_]| Vec::from_iter(causes.iter().map(ToString::to_string)).join("; ");
    report.groups().iter().map(|group| format!("{}: {}", group.effect.word(), causes(&group.causes))).collect()
}

#[test]
fn each_kind_of_edit_is_found_without_jobs_and_named_as_the_cause() {
    for (edit, expected) in [
        (("{gpus: 1}", "{gpu: 1}"), "moved: tool `trainer`: `gpus` removed, `gpu` added (new.yml:13)"),
        (("cores: 16", "cores: 64"), "broken: tool `aligner`, rule `large`: `cores` changed (new.yml:10)"),
        ((">= 10", "> 10"), "resized: tool `aligner`, rule `large`: `if` changed (new.yml:10)"),
        (("MODE: fast", "MODE: slow"), "reconfigured: tool `aligner`: `env` changed (new.yml:6)"),
        (("Too large.", "Split it."), "reworded: tool `aligner`, rule `huge`: `fail` changed (new.yml:11)"),
        (
            ("      - {id: huge, if: input_size >= 500, fail: Too large.}\n", ""),
            "fixed: tool `aligner`, rule `huge`: removed (old.yml:11)",
        ),
        (
            ("per_core: 4, unused: 1", "per_core: 3, unused: 2"),
            "resized: global: `context.per_core` changed (new.yml:3)",
        ),
        (
            ("accepted_cores: 32", "accepted_cores: 8"),
            "broken: destination `cpu`: `max_accepted_cores` changed (new.yml:16)",
        ),
        (("destinations:", "roles: {staff: {cores: 2}}\ndestinations:"), "resized: role `staff`: added (new.yml:15)"),
    ] {
        assert_eq!(groups(&probed(&[edit])), [expected]);
    }
}

#[test]
fn separate_edits_make_separate_groups_gravest_first() {
    let report = probed(&[("MODE: fast", "MODE: slow"), ("{gpus: 1}", "{gpus: 1, scheduling: {require: [nowhere]}}")]);
    let expected = [
        "broken: tool `trainer`: `scheduling` added (new.yml:13)",
        "reconfigured: tool `aligner`: `env` changed (new.yml:6)",
    ];
    assert_eq!(groups(&report), expected);
}

#[test]
fn places_and_warnings_are_not_differences_but_the_live_host_is_shown() {
    let report = probed(&[("tools:", "# Moves every line.\n\ntools:"), ("trainer: {", "trainer: {note: unknown, ")]);
    assert_eq!((report.totals.changed, report.totals.needs_host), (0, 2));
    assert_eq!(report.needs_host[0].answer.as_deref(), Some("app.config.cores"));
    assert!(report.to_text().contains("2 jobs could not be compared without the live host"), "{}", report.to_text());
}

#[test]
fn the_order_of_variables_is_a_difference() {
    let comparer = comparer(&[("THREADS: '{cores}', MODE: fast", "MODE: fast, THREADS: '{cores}'")]);
    let (_, changes) = comparer.compare_all(None, &Options::default());
    assert_eq!(changes[0].differences[0].to_string(), "env order: THREADS, MODE -> MODE, THREADS");
}

#[test]
fn a_report_stays_small_and_its_totals_stay_whole() {
    let comparer = comparer(&[("cores: 8", "cores: 8\n    mem: input_size + 32")]);
    let job = |mib: u64| format!(r#"{{"tool": "aligner", "inputs": [{{"size": {}}}]}}"#, mib << 20);
    let jobs = (1..=512).map(|mib| Rc::new(Job::from_json(&job(mib)).unwrap())).collect();
    let (report, changes) = comparer.compare_all(Some(jobs), &Options::default());
    assert_eq!((changes.len(), report.totals.changed, report.totals.mem), (512, 512, 512.0 * 513.0 / 2.0 / 1024.0));
    assert_eq!((report.groups()[0].jobs, report.groups()[0].outcomes.len()), (512, 20));
    assert!(report.to_text().contains("512 jobs resized, of aligner\n  largest rise: mem 32 -> 32.5 (aligner)"));
}

#[test]
fn an_edit_that_the_given_jobs_miss_is_not_called_no_change() {
    let jobs = vec![Rc::new(Job::from_json(r#"{"tool": "trainer"}"#).unwrap())];
    let text = comparer(&[("cores: 16", "cores: 64")]).compare_all(Some(jobs), &Options::default()).0.to_text();
    assert!(text.ends_with("Nothing differs for 1 job, but 1 edit is not shown to be harmless.\n"), "{text}");
}

#[test]
fn text_from_rules_cannot_break_out_of_markdown_or_reach_the_terminal() {
    let report = probed(&[("Too large.", r#""a | b `` <img src=x> \n# c \e[2J""#)]);
    let row = report.to_markdown().lines().find(|line| line.contains("message: ")).unwrap().to_owned();
    assert_eq!(row, r"    - `` message: Too large. -> a \| b '' <img src=x> # c  [2J ``");
    assert!(!report.to_text().contains('\x1b'));
}
