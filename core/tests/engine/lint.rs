//! The linter: each check's own examples, the cases in `tests/lint`, silencing, fixing, and the manual's page.
//!
//! In a case, `# expect: CODE...` at the end of a line lists what must be found there. Any other error or warning
//! fails the test. A `.jsonl` file of the same name has the case's sample jobs, and an `.xml` file its tool.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::rc::Rc;

use allot_core::job::Job;
use allot_core::lint::{self, CHECKS, Options};
use allot_core::source::{Diagnostic, Severity, SourceFile};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn lint_with(text: &str, jobs: &str) -> Vec<Diagnostic> {
    lint_with_tools(text, jobs, "")
}

fn lint_with_tools(text: &str, jobs: &str, tools: &str) -> Vec<Diagnostic> {
    let mut reader = allot_core::tools::Reader::default();
    reader.add("tools", tools, &mut |_| Err(String::new())).unwrap();
    let jobs = jobs.trim().lines().map(|line| Rc::new(Job::from_json(line).unwrap())).collect();
    let rules = allot_core::RuleSet::load_leniently(vec![SourceFile::new("rules.yml", text)]);
    lint::lint_with_tools(&rules, &Options { jobs, ..Options::default() }, &reader.finish())
}

fn codes(text: &str) -> Vec<String> {
    lint_with(text, "").iter().map(|found| found.code.to_string()).collect()
}

fn cases() -> Vec<(String, String, String)> {
    let paths = fs::read_dir(Path::new(ROOT).join("tests/lint")).unwrap().map(|entry| entry.unwrap().path());
    let cases = paths.filter(|path| path.extension().is_some_and(|extension| extension == "yml")).map(|path| {
        let jobs = fs::read_to_string(path.with_extension("jsonl")).unwrap_or_default();
        (path.file_name().unwrap().display().to_string(), fs::read_to_string(&path).unwrap(), jobs)
    });
    cases.collect()
}

#[test]
fn each_bad_example_has_its_mistake_and_each_good_one_has_none() {
    let mut wrong = Vec::new();
    for check in CHECKS {
        let [bad, good] = [check.bad, check.good].map(|text| lint_with_tools(text, check.jobs, check.tools));
        let is_loud = |found: &&Diagnostic| found.code == check.code || found.severity > Severity::Hint;
        if bad.iter().filter(is_loud).map(|found| found.code.as_str()).ne([check.code]) {
            wrong.push(format!("{}, bad: {bad:#?}", check.code));
        }
        wrong.extend(good.iter().filter(is_loud).map(|found| format!("{}, good: {found}", check.code)));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert_eq!(CHECKS.iter().map(|check| check.code).collect::<BTreeSet<_>>().len(), CHECKS.len());
}

#[test]
fn cases_have_the_findings_that_they_expect() {
    let (mut wrong, mut expectations) = (Vec::new(), 0);
    for (name, text, jobs) in cases() {
        let lines =
            (1..).zip(text.lines()).filter_map(|(number, line)| Some((number, line.split_once(" expect: ")?.1)));
        let expected: BTreeSet<(u32, &str)> =
            lines.flat_map(|(line, codes)| codes.split(' ').map(move |code| (line, code))).collect();
        expectations += expected.len();
        for text in [text.clone(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            let tools = Path::new(ROOT).join("tests/lint").join(&name).with_extension("xml");
            let found = lint_with_tools(&text, &jobs, &fs::read_to_string(tools).unwrap_or_default());
            let missing = expected
                .iter()
                .filter(|(line, code)| !found.iter().any(|it| it.place.line == *line && it.code == *code));
            wrong.extend(missing.map(|(line, code)| format!("{name}:{line}: no {code}")));
            let extra = found
                .iter()
                .filter(|it| it.severity > Severity::Hint && !expected.contains(&(it.place.line, &it.code)));
            wrong.extend(extra.map(|found| format!("{name}: unexpected {}: {found}", found.code)));
        }
    }
    wrong.sort();
    wrong.dedup();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(expectations > 50);
}

#[test]
fn a_half_written_file_is_linted_with_places_inside_it() {
    for (name, text, _) in cases() {
        for cut in (0..text.len()).step_by(211).map(|cut| &text[..text.floor_char_boundary(cut)]) {
            for found in lint_with(cut, "") {
                assert!(found.place.end_line as usize <= cut.lines().count() + 1, "{name}: {found}");
                assert!(CHECKS.iter().any(|check| check.code == found.code), "{name}: {}", found.code);
            }
        }
    }
    for unfinished in ["mem: [1", "mem: \"1", "env: {A: b", "rules: [{if: true"] {
        let text = format!(
            "tools:\n  a:\n    {unfinished}\n  b:\n    gpu: 1\n    rules:\n      - {{if: cores > 1, mem: 2}}\n"
        );
        let found: Vec<_> = lint_with(&text, "").iter().map(|it| format!("{} {}", it.place.line, it.code)).collect();
        assert_eq!(found, ["3 yaml-syntax", "5 unknown-key", "7 undefined-name"], "{unfinished}");
    }
}

#[test]
fn noqa_covers_its_line_or_its_entry() {
    let rules = |a: &str, b: &str, c: &str| {
        format!("tools:\n  fold:{a}\n    cores: 2\n{b}    gpu: 1{c}\n  sort:\n    memm: 1\n")
    };
    assert_eq!(codes(&rules("", "", "")), ["cores-without-mem", "unknown-key", "unknown-key"]);
    assert_eq!(codes(&rules("\n    # noqa: T102", "", "")), ["unknown-key", "unknown-key"]);
    assert_eq!(codes(&rules("\n    # noqa", "", "")), ["unknown-key"]);
    assert_eq!(codes(&rules("  # noqa: T102, unknown-key", "", "")), ["unknown-key"]);
    assert_eq!(codes(&rules("", "    # noqa: T104\n", "")), ["cores-without-mem", "unknown-key"]);
    assert_eq!(
        codes(&rules("", "", "  # noqa: T102, T104 it is read by a script")),
        ["cores-without-mem", "unknown-key"]
    );
    let options = Options { ignore: vec!["T104".into(), "cores-without-mem".into()], ..Options::default() };
    assert_eq!(lint::lint(vec![SourceFile::new("rules.yml", &rules("", "", ""))], &options), []);
}

#[test]
fn fixes_keep_comments_and_settle() {
    let before = r#"# Sizes.
tools:
  ".*/fold/2.4+galaxy1":  # The old build.
    gpu: 1
    cores: 2
    mem: "{cores * 4}"
    env:
      WORK: ${SCRATCH}/é/${TMPDIR:-/tmp}
      HEAP: mem * 900  # In MB.
    scheduling:
      requires: scratch
"#;
    let after = r#"# Sizes.
tools:
  '.*/fold/2.4\+galaxy1':  # The old build.
    gpus: 1
    cores: 2
    mem: "cores * 4"
    env:
      WORK: ${{SCRATCH}}/é/${{TMPDIR:-/tmp}}
      HEAP: "{mem * 900}"  # In MB.
    scheduling:
      require: [scratch]
"#;
    let fix = |text: &str| lint::fix(vec![SourceFile::new("rules.yml", text)], &Options::default());
    for ending in ["\n", "\r\n"] {
        let fixed = fix(&before.replace('\n', ending));
        assert_eq!((&*fixed[0].text, fixed[0].fixes), (&*after.replace('\n', ending), 7));
    }
    assert_eq!((fix(after), codes(after)), (vec![], vec![]));
    for (name, text, _) in cases() {
        assert!(fix(&text).iter().all(|fixed| fix(&fixed.text).is_empty()), "{name}");
    }
}

/// `ALLOT_UPDATE=1` rewrites the page.
#[test]
fn the_manual_lists_the_checks_as_they_are() {
    const HEADING: &str = "## Checks\n";
    let path = Path::new(ROOT).join("docs/reference/checks.md");
    let page = fs::read_to_string(&path).unwrap();
    let wanted = format!("{}{HEADING}{}", page.split_once(HEADING).unwrap().0, lint::reference());
    if std::env::var_os("ALLOT_UPDATE").is_some() {
        fs::write(&path, &wanted).unwrap();
    }
    assert!(
        fs::read_to_string(&path).unwrap() == wanted,
        "docs/reference/checks.md is out of date: run this test with ALLOT_UPDATE=1"
    );
}
