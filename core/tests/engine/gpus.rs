//! GPU names, placing and rendering. The cases are in `tests/gpus`.

use std::collections::BTreeMap;
use std::rc::Rc;

use allot_core::decide::{Decision, Options};
use allot_core::gpu::{Catalogue, ModelName};
use allot_core::job::Job;
use allot_core::render::{Settings, Target};
use allot_core::rules::RuleSet;
use allot_core::source::SourceFile;
use serde::Deserialize;
use serde_json::json;
use serde_yaml::Value as Yaml;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    case: String,
    tool: Option<Yaml>,
    rules: Option<Yaml>,
    nodes: Option<Yaml>,
    destination: Option<Yaml>,
    job: serde_json::Map<String, serde_json::Value>,
    decision: serde_json::Map<String, serde_json::Value>,
    fits: Option<Vec<String>>,
    message: Vec<String>,
    warnings: BTreeMap<String, String>,
    /// The text that is pointed at, and a part of the message.
    load_error: Option<(String, String)>,
    targets: BTreeMap<String, Output>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Output {
    has: Vec<String>,
    lacks: Vec<String>,
    warns: Option<String>,
    is_silent: bool,
    refused: Option<String>,
}

fn under(keys: &[&str], value: &Yaml) -> Yaml {
    keys.iter().rev().fold(value.clone(), |inner, key| Yaml::Mapping([((*key).into(), inner)].into_iter().collect()))
}

impl Case {
    fn files(&self) -> Vec<SourceFile> {
        let own = self.rules.clone().unwrap_or_else(|| under(&["tools", "job"], self.tool.as_ref().unwrap()));
        let destination = self.destination.clone().or(self.nodes.as_ref().map(|nodes| under(&["nodes"], nodes)));
        let site = match destination {
            Some(destination) => serde_yaml::to_string(&under(&["destinations", "cluster"], &destination)).unwrap(),
            None if own.get("destinations").is_some() => "tools: {}".into(),
            None => include_str!("../../../tests/gpus/site.yml").into(),
        };
        vec![SourceFile::new("site.yml", &site), SourceFile::new("rules.yml", &serde_yaml::to_string(&own).unwrap())]
    }

    fn check(&self) {
        let files = self.files();
        let rules = match (RuleSet::load(files.clone()), &self.load_error) {
            (Ok(rules), None) => rules,
            (Err(errors), Some((text, message))) => {
                let (error, place) = (&errors[0], &errors[0].place);
                let file = files.iter().find(|file| file.name == place.file).unwrap();
                let at = |line, column| file.written_offset(line, column);
                assert_eq!(&file.text()[at(place.line, place.column)..at(place.end_line, place.end_column)], text);
                assert!(error.to_string().contains(message), "{error}");
                return;
            }
            (loaded, _) => panic!("loading gave {:?}", loaded.err()),
        };
        assert_eq!(rules.warnings(), []);
        let mut job = self.job.clone();
        job.insert("tool".into(), json!("job"));
        let job = Rc::new(Job::from_json(&json!(job).to_string()).unwrap());
        let decision = rules.decide(&job, &Options::default());
        self.check_decision(&decision);
        for (target, expected) in &self.targets {
            expected.check(&decision, &job, Target::from_name(target).unwrap());
        }
        if rules.dump_language().is_some() && decision.placement().is_some() {
            let dumped = RuleSet::load(vec![SourceFile::new("dump.yml", &rules.dump().to_string())]).unwrap();
            assert_eq!(dumped.decide(&job, &Options::default()), decision, "the dump decides differently");
        }
    }

    fn check_decision(&self, decision: &Decision) {
        let shown = json!(decision);
        for (key, value) in &self.decision {
            assert_eq!(&shown[key], value, "`{key}` of {shown}");
        }
        if let Some(names) = &self.fits {
            let fit = shown["fit"].as_array().unwrap_or_else(|| panic!("no fit in {shown}"));
            assert_eq!(fit.iter().map(|fit| fit["nodes"].as_str().unwrap()).collect::<Vec<_>>(), *names);
        }
        for part in &self.message {
            assert!(shown["message"].as_str().is_some_and(|message| message.contains(part)), "{part} not in {shown}");
        }
        assert_eq!(decision.warnings.len(), self.warnings.len(), "{shown}");
        for warning in &decision.warnings {
            assert!(self.warnings.get(&*warning.code).is_some_and(|part| warning.message.contains(part)), "{shown}");
        }
    }
}

impl Output {
    fn check(&self, decision: &Decision, job: &Job, target: Target) {
        match (decision.placement().unwrap().render(job, target, &Settings::default()), &self.refused) {
            (Ok(rendered), None) => {
                assert!(self.has.iter().all(|part| rendered.text.contains(part)), "{}", rendered.text);
                assert!(!self.lacks.iter().any(|part| rendered.text.contains(part)), "{}", rendered.text);
                let warns = |code: &String| rendered.warnings.iter().any(|warning| warning.code == code);
                assert!(!self.is_silent || rendered.warnings.is_empty(), "{:?}", rendered.warnings);
                assert!(self.warns.iter().all(warns), "{:?}", rendered.warnings);
            }
            (Err(refusal), Some(reason)) => assert!(refusal.to_string().contains(reason), "{refusal}"),
            (outcome, _) => panic!("{target:?} gave {outcome:?}"),
        }
    }
}

fn check_all(cases: &str) {
    let cases: Vec<Case> = serde_yaml::from_str(cases).unwrap();
    let fails = |case: &&Case| std::panic::catch_unwind(|| case.check()).is_err();
    assert_eq!(cases.iter().filter(fails).map(|case| case.case.as_str()).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn placing() {
    check_all(include_str!("../../../tests/gpus/placing.yml"));
}

#[test]
fn rendering() {
    check_all(include_str!("../../../tests/gpus/rendering.yml"));
}

#[test]
fn an_explanation_has_a_machine_with_two_kinds_of_card_once() {
    let text =
        "tools: {.*: {cores: 10, gpus: 1}}\ndestinations: {d: {nodes: [{name: a, cores: 32, gpus: 2, gpu_model: A100},
        {same_machines_as: a, gpus: 2, gpu_model: T4}, {same_machines_as: a, gpus: 1, gpu_type: 1g.5gb}]}}";
    let rules = RuleSet::load(vec![SourceFile::new("rules.yml", text)]).unwrap();
    let job = Rc::new(Job::from_json(r#"{"tool": "job"}"#).unwrap());
    let explanation = allot_core::explain::explain(&rules, &job, &Options::default());
    let [machine] = &explanation.destinations[0].nodes[..] else { panic!("{explanation:?}") };
    assert_eq!((machine.cores, machine.gpus), (Some(32.0), 5));
    assert_eq!(machine.holding.as_ref().map(|it| (it.jobs_per_node, it.stranded_gpus)), Some((Some(3), 1)));
    let cards: Vec<_> = machine.cards.iter().map(|card| (card.count, card.qualifies, card.taken)).collect();
    assert_eq!(cards, [(2, true, 2.0), (2, true, 1.0), (1, false, 0.0)]);
}

#[test]
fn every_name_of_a_model_finds_that_model_and_no_other() {
    let catalogue = Catalogue::default();
    assert_eq!(catalogue.models().count(), 42);
    for model in catalogue.models() {
        let label = model.driver_name.as_ref().map(|name| name.replace(' ', "-").into());
        for name in [&model.name].into_iter().chain(&model.driver_name).chain(&model.google_name).chain(&label) {
            let found = catalogue.variants(&catalogue.name(name));
            assert!(found.contains(&model), "{name} does not find {}", model.name);
            assert!(found.iter().all(|other| other.compute == model.compute), "{name} finds {found:?}");
        }
    }
}

#[test]
fn names_that_look_alike_are_different_cards() {
    let different = [("A10", "A100"), ("A10", "A10G"), ("L4", "L40"), ("L40", "L40S"), ("H200", "GH200")];
    for (one, other) in different.into_iter().chain([("RTX A6000", "RTX 6000 Ada"), ("3090", "RTX 3090 Ti")]) {
        assert!(!ModelName::parse(one).same_model(&ModelName::parse(other)), "{one} is {other}");
    }
    for (one, other) in [("rtx2080ti", "GeForce RTX 2080 Ti"), ("a100_80", "A100 80 GB"), ("TeslaT4", "t4")] {
        assert!(ModelName::parse(one).agrees_with(&ModelName::parse(other)), "{one} is not {other}");
    }
}

#[test]
fn reported_memory_passes_its_own_nominal_size_and_no_larger_one() {
    let catalogue = Catalogue::default();
    for model in catalogue.models() {
        let Some((reported, nominal)) = model.reported_mib.zip(model.mem) else { continue };
        assert_eq!(catalogue.nominal(&model.parsed, reported.into()), nominal, "{}", model.name);
        assert!(u64::from(reported) >= catalogue.least_reported(nominal, &[]), "{}", model.name);
        assert!(u64::from(reported) < catalogue.least_reported(nominal + 0.5, &[]), "{}", model.name);
    }
}
