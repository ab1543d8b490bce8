//! Comparing without jobs: each edit gets its jobs, a proof that it has none, or the word that none was found.

use std::collections::BTreeMap;

use allot_core::diff::{Change, Comparer, Report, Standing};
use allot_core::{Options, RuleSet, SourceFile};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    /// Files are parted by `---`, and `«old¦new»` marks what differs.
    rules: String,
    /// One for each edit, in order.
    standings: Vec<String>,
    says: Vec<String>,
    #[serde(default)]
    omits: Vec<String>,
}

fn load(marked: &str, side: usize) -> RuleSet {
    let part = |(index, text): (usize, &str)| match index % 2 {
        0 => text.to_owned(),
        _ => text.split('¦').nth(side).unwrap().to_owned(),
    };
    let text: String = marked.split(['«', '»']).enumerate().map(part).collect();
    let files = text.split("---\n").enumerate().map(|(index, text)| SourceFile::new(format!("{index}.yml"), text));
    RuleSet::load(files.collect()).unwrap_or_else(|problems| panic!("{text}\n{problems:?}"))
}

fn compare(marked: &str) -> (Report, Vec<Change>) {
    Comparer::new(load(marked, 0), load(marked, 1)).compare_all(None, &Options::default())
}

#[test]
fn every_edit_is_accounted_for() {
    let cases: BTreeMap<String, Case> = serde_yaml::from_str(include_str!("../../../tests/probe/edits.yml")).unwrap();
    let mut failures = Vec::new();
    for (name, case) in &cases {
        let (report, changes) = compare(&case.rules);
        let (text, is_harmless) = (report.to_text(), report.edits.iter().all(|it| it.standing == Standing::Harmless));
        let standings = report.edits.iter().map(|edit| serde_json::to_value(edit.standing).unwrap());
        if !standings.eq(case.standings.iter().map(String::as_str))
            || !case.says.iter().all(|words| text.contains(words))
            || case.omits.iter().any(|words| text.contains(words))
            || text.contains("No change") != is_harmless
        {
            failures.push(format!("== {name}\n{text}"));
        }
        // Whoever decides a listed job again gets what the report says.
        let sides = [0, 1].map(|side| load(&case.rules, side));
        for change in changes {
            let options = Options { seed: change.seed, ..Options::default() };
            assert_eq!(sides.each_ref().map(|it| it.decide(&change.job, &options)), [change.old, change.new], "{name}");
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn an_endless_loop_ends_the_search_after_a_few_jobs() {
    let tools: String = (0..200).map(|number| format!("  tool_{number}$: {{mem: 4}}\n")).collect();
    let (report, changes) = compare(&format!(
        "global: {{default_inherits: base}}\ndestinations: {{cluster: {{runner: slurm}}}}\n\
         tools:\n  base: {{cores: «1¦\"len('a' * 10**10)\"»}}\n{tools}"
    ));
    assert!(report.stopped.is_some() && (1..=8).contains(&changes.len()), "{}", report.to_text());
    assert_eq!(report.totals.jobs, changes.len() as u64);
}

#[test]
fn the_two_sides_of_an_arrow_never_read_the_same() {
    let long = "x".repeat(3000);
    let pairs = [
        ("1", "'1'"),
        ("'a b'", "'a  b'"),
        ("'a'", "'a '"),
        ("\"a\\nb\"", "'a b'"),
        ("'a`b'", "\"a'b\""),
        ("''", "' '"),
    ];
    let long_pair = (format!("{long}1{long}"), format!("{long}2{long}"));
    for (old, new) in pairs.into_iter().chain([(&*long_pair.0, &*long_pair.1), ("1.0000000000001", "1.0000000000002")])
    {
        let rules =
            format!("tools: {{sort: {{params: {{note: «{old}¦{new}»}}}}}}\ndestinations: {{it: {{runner: local}}}}");
        let report = compare(&rules).0;
        for text in [report.to_text(), report.to_markdown()] {
            let line = text.lines().find(|line| line.contains("params.note: ")).unwrap_or_else(|| panic!("{text}"));
            let (old, new) =
                line.split_once("params.note: ").unwrap().1.trim_end_matches(" ``").split_once(" -> ").unwrap();
            assert_ne!(old.trim(), new.trim(), "{text}");
        }
    }
}
