//! Jobs made from the rules themselves.

use allot_core::decide::RuleOutcome;
use allot_core::{Options, RuleSet, SourceFile, probe};

fn load(text: &str) -> RuleSet {
    RuleSet::load(vec![SourceFile::new("rules.yml", text)]).unwrap_or_else(|problems| panic!("{problems:?}"))
}

/// The ids of the rules for which no firing job is found.
fn unfired(rules: &RuleSet) -> Vec<String> {
    let all = rules.definitions().flat_map(|definition| &definition.rules);
    let unfired = all.filter(|(_, rule)| probe::job_firing(rules, &Options::default(), rule.span).is_none());
    unfired.map(|(_, rule)| rule.id.text().into()).collect()
}

#[test]
fn each_condition_is_tried_from_both_sides_in_both_languages() {
    let cases: Vec<serde_json::Map<_, _>> =
        serde_yaml::from_str(include_str!("../../../tests/probe/conditions.yml")).unwrap();
    let mut failures = Vec::new();
    for (language, condition) in cases.iter().flatten() {
        let rules = load(&format!(
            "global: {{language: {language}, context: {{limit: 7, first_version: 2.4+galaxy1, models: [GNN, RNN]}}}}\n\
             tools: {{'shed/repos/lab/tool/.*': {{rules: [{{id: it, cores: 2, if: {condition}}}]}}}}\n\
             destinations: {{local: {{runner: local}}}}"
        ));
        let jobs = probe::jobs(&rules, &Options::default(), &[]).jobs;
        let runs = jobs.iter().flat_map(|probe| rules.trace(&probe.job, &Options::default()).1.rules);
        let outcomes: Vec<_> = runs.map(|run| run.outcome).collect();
        if !outcomes.contains(&RuleOutcome::Fired)
            || !outcomes.contains(&RuleOutcome::NotMet)
            || !unfired(&rules).is_empty()
        {
            failures.push(format!("{language}: {condition}\n  {outcomes:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

const SITE: &str = r#"
global: {default_inherits: default, context: {limit: null}}
tools:
  default:
    cores: 1
    gpus: 0
    rules:
      - {id: by_context, if: limit is not None and input_size > limit, cores: 2}
      - id: asks_the_host
        if: user is not None
        execute: |
          def fetch():
            import database
            return database.courses()
          courses = fetch()
          entity.params = {'course': str(bool(courses & {'rna'}))}
      - {id: never, if: input_size < 0, cores: 3}
  sorter: {context: {limit: 300}}
  (train|learn)_\w+: {gpus: 1}
  '(?!a)a': {cores: 4}
  base: {abstract: true, rules: [{id: inherited, if: input_size > 20, cores: 5}]}
  child: {inherits: base}
roles:
  course-.*: {rules: [{id: role_and_gpu, if: entity.gpus > 0, fail: No GPUs in class.}]}
users:
  .*@lab\.example\.org: {rules: [{id: user_and_tool, if: "'sort' in tool.id", cores: 6}]}
destinations:
  cpu: {runner: slurm, max_accepted_gpus: 0}
  gpu: {runner: slurm, min_accepted_gpus: 1, rules: [{id: at_gpu, if: input_size > 50, cores: 7}]}
"#;

#[test]
fn rules_fire_through_context_parents_roles_users_and_destinations() {
    let rules = load(SITE);
    assert_eq!(unfired(&rules), ["never"]);

    let jobs = probe::jobs(&rules, &Options::default(), &[]).jobs;
    let runs: Vec<_> = jobs.iter().flat_map(|probe| rules.trace(&probe.job, &Options::default()).1.rules).collect();
    for id in ["by_context", "inherited", "role_and_gpu", "user_and_tool", "at_gpu"] {
        assert!(runs.iter().any(|run| run.outcome == RuleOutcome::Fired && run.rule.id.text() == id), "{id}");
    }
}

#[test]
fn what_is_assumed_or_missed_is_said() {
    let rules = load(SITE);
    let probes = probe::jobs(&rules, &Options::default(), &[]);
    assert_eq!(Vec::from_iter(probes.missed.iter().map(|span| rules.sources().text(*span))), ["'(?!a)a'"]);
    assert_eq!(
        Vec::from_iter(probes.assumed.iter().map(|(name, data)| format!("{name}={data}"))),
        [r#"courses={"$set":[]}"#]
    );
    let statuses = probes.jobs.iter().map(|probe| rules.decide(&probe.job, &Options::default()).status());
    assert_eq!(statuses.filter(|status| *status == "needs_host").count(), 1);

    assert!(probe::jobs(&rules, &Options::default(), &probes.assumed).assumed.is_empty());
}

#[test]
fn a_rule_is_fired_through_what_earlier_rules_make_of_the_job() {
    let rules = load(
        r#"
global: {default_inherits: default}
tools:
  default:
    gpus: 0
    rules:
      - id: chosen_site
        if: user is not None and user.extra_preferences.get('site') is not None
        execute: |
          from tpv.core.entities import SchedulingTags
          entity.tpv_tags = entity.tpv_tags.combine(SchedulingTags(require=[user.extra_preferences.get('site')]))
  shed/fold/.*:
    rules:
      - {id: gpu_when_far, if: "'far' in {tag.value for tag in entity.tpv_tags.tags}", gpus: 1}
destinations:
  near: {runner: slurm}
  far:
    runner: pulsar
    min_accepted_gpus: 1
    scheduling: {require: [far]}
    rules:
      - {id: new_fold, if: "tool.id.startswith('shed/fold') and helpers.tool_version_gte(tool, '2.3')", cores: 2}
"#,
    );
    assert_eq!(unfired(&rules), [""; 0]);
}
