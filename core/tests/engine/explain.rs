//! `explain`: where values came from, and why a rule or destination did not apply.

use std::rc::Rc;

use allot_core::explain::{self, DestinationOutcome, Source, Why};
use allot_core::{Job, Options, RuleSet, SourceFile};

const SITE: &str = "\
global: {default_inherits: default}
tools:
  default: {abstract: true, cores: 1, mem: cores * 4, env: {HEAP: '{mem}G'}}
  shed/fold/.*:
    cores: 16
    params: {queue: short}
    rules:
      - id: large
        if: input_size > 2
        mem: 100
      - if: true
        execute: entity.params['queue'] = 'long'
  _template: {abstract: true, rules: [{id: unused, if: true}]}
roles:
  first: {}
  second: {rules: [{id: second_role, if: true}]}
destinations:
  small: {runner: local, max_accepted_cores: 4, rules: [{id: at_small, if: true}]}
  cloud: {runner: k8s, scheduling: {require: [cloud]}}
  cluster: {runner: slurm, max_cores: 8, env: {HEAP: all}}
  spare: {runner: slurm}
";

fn load(text: &str) -> RuleSet {
    RuleSet::load(vec![SourceFile::new("site/rules.yml", text)]).unwrap()
}

fn job(text: &str) -> Rc<Job> {
    Rc::new(Job::from_text(text).unwrap())
}

fn messages(why: &Why) -> Vec<&str> {
    why.reasons.iter().map(|reason| reason.message.as_str()).collect()
}

/// Why this condition is false for a job with these parameters.
fn why_not(language: &str, condition: &str, params: &str) -> Vec<String> {
    let condition = condition.replace('\n', "\n          ");
    let rules = format!(
        "global: {{language: {language}}}\ntools:\n  t:\n    rules:\n      - id: r\n        if: |\n          {condition}\n"
    );
    let job = job(&format!(
        "{{tool: {{id: t, version: 1.9+galaxy0}}, inputs: [{{size: 512M}}], history_tags: [a, b], params: {params}}}"
    ));
    let why = explain::why_rule(&load(&rules), &job, &Options::default(), "r").unwrap();
    assert!(!why[0].applied, "{condition}");
    messages(&why[0]).into_iter().map(String::from).collect()
}

#[test]
fn each_value_names_what_set_overrode_and_clamped_it() {
    let explanation =
        explain::explain(&load(SITE), &job("{tool: shed/fold/1, inputs: [{size: 3G}]}"), &Options::default());
    let line = |source: &Source| source.place.as_ref().unwrap().line;
    let values: Vec<_> = (explanation.values.iter())
        .map(|it| {
            (it.name.as_str(), it.value.to_string(), line(&it.source), it.overrode.iter().map(line).collect::<Vec<_>>())
        })
        .collect();
    assert_eq!(
        values,
        [
            ("cores", "8".into(), 5, vec![3]),
            ("mem", "100".into(), 10, vec![3]),
            ("HEAP", "\"all\"".into(), 20, vec![3]),
            ("queue", "\"long\"".into(), 12, vec![6]),
        ]
    );
    let clamp = explanation.values[0].clamp.as_ref().unwrap();
    assert_eq!((clamp.key.as_str(), clamp.from.as_f64(), line(&clamp.source)), ("max_cores", Some(16.0), 20));
    assert_eq!(explanation.values[1].source.by, "rule `large`");
    assert_eq!(explanation.entries.iter().map(|it| it.key.as_str()).collect::<Vec<_>>(), ["default", "shed/fold/.*"]);
    let destinations: Vec<_> = explanation.destinations.iter().map(|it| (it.id.as_str(), it.outcome)).collect();
    use DestinationOutcome::{Accepts, Chosen, Refuses};
    assert_eq!(destinations, [("cluster", Chosen), ("spare", Accepts), ("small", Refuses), ("cloud", Refuses)]);
}

#[test]
fn a_false_python_condition_names_the_test_and_its_values() {
    let nested = "\
retval = False
if helpers.tool_version_gte(tool, '1.2'):
  options = job.get_param_values(app)
  mode = options.get('mode', {})
  if mode and isinstance(mode, dict):
    retval = mode.get('kind') == 'deep'
retval";
    let caught = "try:\n  ok = job.get_param_values(app)['mode']['kind'] == 'deep'\nexcept KeyError:\n  ok = False\nok";
    let no_kind = "the job has no parameter `mode.kind`; the nearest that it has is `mode.inner.kind`";
    for (condition, params, expected) in [
        ("input_size > 2", "{}", &["`input_size` is 0.5, not above 2"][..]),
        ("1 <= input_size < 5", "{}", &["`input_size` is 0.5, below 1"]),
        ("0 < input_size < 0.2", "{}", &["`input_size` is 0.5, not below 0.2"]),
        ("limit = 3\ninput_size >= limit", "{}", &["`input_size` is 0.5, below `limit` (3)"]),
        ("input_size < 1 and user is not None", "{}", &["`user` is None"]),
        ("user or tool.id in ['a', 'b']", "{}", &["`user` is None", "`tool.id` is 't', not in ['a', 'b']"]),
        ("not (tool.id == 't')", "{}", &["`tool.id` is 't'"]),
        ("tool.id.startswith('x')", "{}", &["`tool.id.startswith('x')` is False, as `tool.id` is 't'"]),
        ("helpers.tool_version_gte(tool, '1.11+galaxy0')", "{}", &["version 1.9+galaxy0 is below 1.11+galaxy0"]),
        (
            "any(t.user_tname == 'c' for t in job.history.tags)",
            "{}",
            &["`t.user_tname` is 'a', not 'c'", "`t.user_tname` is 'b', not 'c'"],
        ),
        (
            "def big():\n  if input_size > 9:\n    return True\n  return False\nbig()",
            "{}",
            &["`input_size` is 0.5, not above 9"],
        ),
        (nested, "{mode: {kind: flat}}", &["`mode.get('kind')` is 'flat', not 'deep'"]),
        (nested, "{mode: flat}", &["`mode` is 'flat', not a dict"]),
        (nested, "{mode: {inner: {kind: deep}}}", &["`mode.get('kind')` is None, not 'deep'", no_kind]),
        (caught, "{mode: {inner: {kind: deep}}}", &[no_kind]),
        ("helpers.job_args_match(job, app, {'mode': {'kind': 'deep'}})", "{mode: {inner: {kind: deep}}}", &[no_kind]),
        ("helpers.job_args_match(job, app, {'n': 2})", "{n: '2'}", &["the parameter `n` is '2', not 2"]),
    ] {
        assert_eq!(why_not("python", condition, params), expected, "{condition}");
    }
}

#[test]
fn a_rule_that_was_never_tested_says_what_kept_it() {
    let rules = load(SITE);
    for (job_text, name, expected) in [
        ("tool: shed/fold_plot/1", "large", "after `shed/fold`, the pattern wants `/.*` but the tool id has `_plot/1`"),
        ("tool: shed/fo", "rules.yml:11", "after `shed/fo`, the pattern wants `ld/.*` but the tool id ends"),
        ("tool: x", "unused", "`_template` is abstract, and no entry in use inherits from it"),
        ("tool: x", "second_role", "the job has no user"),
        (
            "{tool: x, user: {email: a@example.org, roles: [first, second]}}",
            "second_role",
            "it matches the role `second`, but only the first role with an entry counts: `first`",
        ),
        ("tool: shed/fold/1", "at_small", "cores 16 is above its max_accepted_cores of 4"),
    ] {
        let why = explain::why_rule(&rules, &job(job_text), &Options::default(), name).unwrap();
        assert_eq!(messages(&why[0]).last(), Some(&expected), "{name}");
    }
    let unknown = explain::why_rule(&rules, &job("tool: x"), &Options::default(), "lareg").unwrap_err();
    assert_eq!(unknown.help, "did you mean `large`?");
}

#[test]
fn a_destination_says_why_it_did_not_get_the_job() {
    let (rules, job) = (load(SITE), job("tool: shed/fold/1"));
    let why = |id| explain::why_destination(&rules, &job, &Options::default(), id).unwrap();
    assert_eq!(messages(&why("cloud")), ["it requires the tag `cloud`, which the job lacks"]);
    assert_eq!(messages(&why("spare"))[1], "`cluster` came before it, with the same score, being written earlier");
    assert!(why("cluster").applied && !why("spare").applied);
}
