//! Runs the cases in `tests/decisions`, whose README gives their form.

#[path = "../../../tests/decisions/cases.rs"]
mod cases;

use std::rc::Rc;

use allot_core::data::Data;
use allot_core::decide::Options;
use allot_core::job::Job;
use allot_core::rules::RuleSet;
use allot_core::source::SourceFile;
use cases::{Case, says, written_in};
use serde_json::{Value as Json, json};

fn faults(case: &Case) -> Vec<String> {
    let files = case.files.iter().map(|(name, text)| SourceFile::new(name, text));
    let rules = match (RuleSet::load(files.collect()), &case.refused) {
        (Ok(rules), Json::Null) => rules,
        (Ok(_), _) => return vec![format!("{}: it loads", case.name)],
        (Err(errors), wanted) => {
            let first = json!(errors[0]);
            let is_right = first["line"] == wanted["line"] && says(&first["message"], &wanted["says"]);
            return if is_right { Vec::new() } else { vec![format!("{}: {first}", case.name)] };
        }
    };
    let fault = |trial: &Json| {
        let job = Rc::new(Job::from_json(&trial["job"].to_string()).unwrap());
        let decision = rules.decide(&job, &Options::default());
        assert_eq!(rules.trace(&job, &Options::default()).0, decision);
        case.fault(trial, &json!(decision))
    };
    case.jobs.iter().filter_map(fault).collect()
}

#[test]
fn every_case_decides_as_written() {
    let faults: Vec<_> = cases::all().iter().flat_map(faults).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn seeded_draws_follow_their_weights_and_agree_between_languages() {
    let text = "tools: {t: {rank: helpers.weighted_random_sampling(candidate_destinations)}}\n\
                destinations: {light: {runner: a, params: {weight: 1}}, heavy: {runner: a, params: {weight: 3}}}\n";
    let job = Rc::new(Job::from_data(&Data::map([("tool", "t".into())])).unwrap());
    let [python, rhai] = [false, true].map(|rhai| {
        let rules = RuleSet::load(vec![SourceFile::new("rules.yml", &written_in(rhai, text))]).unwrap();
        let decide = |seed| rules.decide(&job, &Options { seed: Some(seed), ..Options::default() });
        (0..1000).map(|seed| decide(seed).placement().unwrap().destination == "heavy").collect::<Vec<_>>()
    });
    assert_eq!(python, rhai);
    assert!((700..800).contains(&python.iter().filter(|is_heavy| **is_heavy).count()));
}
