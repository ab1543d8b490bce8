//! Rule tests.

use std::rc::Rc;

use allot_core::decide::Options;
use allot_core::job::Job;
use allot_core::rules::RuleSet;
use allot_core::source::SourceFile;
use allot_core::suite::{self, Report, Suite};

const RULES: &str = "
tools:
  bwa:
    cores: 3
    mem: cores * 3.8
    env: {THREADS: '{cores}'}
    rules:
      - {id: huge, if: input_size > 1, fail: Too large <here>}
      - {if: false, cores: 1}
  other: {rules: [{id: unseen, if: true}]}
destinations:
  first: {runner: local}
  second: {runner: local}
  third: {runner: local, max_accepted_cores: 1}
";

fn rules() -> RuleSet {
    RuleSet::load(vec![SourceFile::new("rules.yml", RULES)]).unwrap()
}

fn read(tests: &str) -> Result<Suite, String> {
    Suite::read(SourceFile::new("suite.yml", &format!("version: 1\ntests:\n{tests}"))).map_err(|all| all[0].to_string())
}

fn run(tests: &str) -> Report {
    read(tests).unwrap().run(&rules(), None)
}

#[test]
fn only_the_expected_parts_are_compared() {
    let cases = [
        ("{cores: 3.0, mem: 11.4, gpus: null, env: {THREADS: 3}, candidates: [first, second], warnings: []}", ""),
        ("{env: [{name: THREADS}]}", ""),
        ("{cores: 4}", "cores: expected 4, got 3"),
        ("{mem: 512M}", r#"mem: expected "512M", got 11.399999999999999"#),
        ("{env: {THREAD: 3}}", "env.THREAD: expected 3, got nothing"),
        ("{env: {}}", r#"env: expected {}, got {"THREADS":"3"}"#),
        ("{candidates: [first]}", r#"candidates: expected ["first"], got ["first","second"]"#),
        ("{status: wait}", r#"status: expected "wait", got "ok""#),
        ("{}", "the test expects nothing yet; fill in `expect`, or let `--update` do it"),
    ];
    for (expect, message) in cases {
        let report = run(&format!("- job: {{tool: bwa}}\n  expect: {expect}"));
        assert_eq!(report.tests[0].mismatches.iter().map(ToString::to_string).collect::<String>(), message);
    }
    let refused = |expect| run(&format!("- job: {{tool: bwa, inputs: [{{size: 2G}}]}}\n  expect: {expect}")).passed;
    assert_eq!((refused("{message: large}"), refused("{message: small}"), refused("{gpus: null}")), (1, 0, 0));
}

#[test]
fn the_report_names_failures_and_gaps() {
    let report = run(
        "- {job: {tool: bwa}, expect: {cores: 3}}\n- {name: a & b, job: {tool: bwa, inputs: [{size: 2G}]}, expect: {cores: 3}}",
    );
    let expected = r#"FAILED suite.yml:4: a & b
  status: expected "ok", got "refused"
  decided: refused: Too large <here>

coverage: 1 of 3 rules fired, 1 of 3 destinations chosen
  rules.yml:9: a rule of tool `bwa` never fired
  rules.yml:10: rule `unseen` of tool `other` was never reached
  rules.yml:13: destination `second` was never chosen
  and 1 more; `--coverage` lists them all
1 passed, 1 failed
"#;
    assert_eq!(report.text(3), expected);
    let junit = report.junit();
    assert!(junit.contains(r#"<testsuite name="suite.yml" tests="2" failures="1""#), "{junit}");
    assert!(junit.contains(r#"name="a &amp; b""#) && junit.contains("&lt;here&gt;</failure>"), "{junit}");
}

#[test]
fn a_slip_in_a_suite_is_an_error() {
    let cases = [
        ("- {job: {tool: bwa}, expect: {gpu: 1}}", "suite.yml:3:31: unknown key `gpu` (did you mean `gpus`?)"),
        ("- {job: {tool: bwa}, expects: {}}", "suite.yml:3:22: unknown key `expects` (did you mean `expect`?)"),
        (
            "- {job: {tool: bwa}, expect: {status: refuse}}",
            "suite.yml:3:39: unknown status `refuse` (did you mean `refused`?)",
        ),
        ("- job:\n    tool: bwa\n    usr: a", "suite.yml:5:5: unknown key `usr` (did you mean `user`?)"),
        ("", "suite.yml:2:1: the suite has no tests (under `tests:`, list each with its `job` and `expect`)"),
    ];
    for (tests, message) in cases {
        assert_eq!(read(tests).err().unwrap(), message);
    }
    let newer = Suite::read(SourceFile::new("suite.yml", "version: 2\nchecks: []")).err().unwrap();
    assert_eq!(newer[0].message, "this allot reads suites of version 1, not `2`");
}

#[test]
fn updating_keeps_comments() {
    let before = "  # Kept.
  - job: {tool: bwa}
    expect:
      cores: 9  # measured
      env: {THREADS: '9'}
  - job: {tool: bwa, inputs: [{size: 2G}]}
    expect:
      cores: 3  # once
    name: last key
  - job:
      tool: other

  - {job: {tool: other}}
  - job: {tool: bwa}
    expect:
      candidates:
        - first
";
    let after = r#"version: 1
tests:
  # Kept.
  - job: {tool: bwa}
    expect:
      cores: 3  # measured
      env: {THREADS: "3"}
  - job: {tool: bwa, inputs: [{size: 2G}]}
    expect:
      # once
      status: refused
      message: "Too large <here>"
    name: last key
  - job:
      tool: other
    expect: {status: ok, destination: first}

  - {expect: {status: ok, destination: first}, job: {tool: other}}
  - job: {tool: bwa}
    expect:
      candidates: [first, second]
"#;
    assert_eq!(read(before).unwrap().updated(&run(before)).unwrap(), after);
}

#[test]
fn updating_does_not_break_a_test_that_shares_an_anchor() {
    let tests = "- job: {tool: other}\n  expect: &same {cores: 3}\n- job: {tool: bwa}\n  expect: *same\n";
    assert!(read(tests).unwrap().updated(&run(tests)).unwrap_err()[0].message.contains("cannot be updated"));
}

#[test]
fn a_job_and_its_decision_can_be_kept_as_a_test() {
    let (rules, mut text) = (rules(), String::new());
    for job in ["tool: bwa", "{tool: {id: bwa, version: 1.10}, inputs: [{size: 2G}], params: {'a: b': 'null'}}"] {
        let job = Rc::new(Job::from_text(job).unwrap());
        let decision = rules.decide(&job, &Options::default());
        text = suite::append(&SourceFile::new("", &text), &["rules.yml".into()], "a #1", &job, &decision).unwrap();
        assert_eq!(Suite::read(SourceFile::new("", &text)).unwrap().tests.last().unwrap().job, job);
    }
    assert!(text.contains(r#"version: "1.10""#), "{text}");
    assert_eq!(Suite::read(SourceFile::new("", &text)).unwrap().run(&rules, None).passed, 2);
}
