//! Runs the cases in `tests/decisions`, whose README gives their form.

use std::rc::Rc;

use allot_core::data::Data;
use allot_core::decide::Options;
use allot_core::job::Job;
use allot_core::rules::RuleSet;
use allot_core::source::SourceFile;
use serde_json::{Value as Json, json};

fn written_in(rhai: bool, text: &str) -> String {
    // The stretches go round: common, Python, Rhai.
    let kept = text.split(['«', '¦', '»']).enumerate().filter(|(index, _)| index % 3 != if rhai { 1 } else { 2 });
    let text: String = kept.map(|(_, stretch)| stretch).collect();
    match (rhai, text.contains("global: {")) {
        (false, _) => text,
        (true, true) => text.replace("global: {", "global: {language: rhai, "),
        (true, false) => text + "global: {language: rhai}\n",
    }
}

fn says(message: &Json, wanted: &Json) -> bool {
    wanted.as_str().is_none_or(|part| message.as_str().is_some_and(|message| message.contains(part)))
}

fn problems(case: &Json, rhai: bool) -> Vec<String> {
    let texts = case["rules"].as_array().unwrap().iter().map(|text| written_in(rhai, text.as_str().unwrap()));
    let files = texts.zip(1..).map(|(text, number)| SourceFile::new(format!("{number}.yml"), &text));
    let rules = match (RuleSet::load(files.collect()), &case["refused"]) {
        (Ok(rules), Json::Null) => rules,
        (Ok(_), _) => return vec!["it loads".into()],
        (Err(errors), wanted) => {
            let first = json!(errors[0]);
            let is_right = first["line"] == wanted["line"] && says(&first["message"], &wanted["says"]);
            return if is_right { Vec::new() } else { vec![first.to_string()] };
        }
    };
    let check = |trial: &Json| {
        let job = Rc::new(Job::from_json(&trial["job"].to_string()).unwrap());
        let decision = rules.decide(&job, &Options::default());
        assert_eq!(rules.trace(&job, &Options::default()).0, decision);
        let (found, wanted) = (json!(decision), trial["expect"].as_object().unwrap());
        let holds = |(key, value): (&String, &Json)| match value.as_object().filter(|_| key == "place") {
            Some(place) => place.iter().all(|(part, value)| found[key][part] == *value),
            None => found.get(key) == Some(value),
        };
        let status_holds = wanted.contains_key("status") || found["status"] == "ok";
        let is_right = status_holds && wanted.iter().all(holds) && says(&found["message"], &trial["says"]);
        (!is_right).then(|| format!("{trial}\n  gave {found}"))
    };
    case["jobs"].as_array().unwrap().iter().filter_map(check).collect()
}

#[test]
fn every_case_decides_as_written() {
    let (mut count, mut failures) = (0, Vec::new());
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/decisions")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_none_or(|extension| extension != "yml") {
            continue;
        }
        for case in serde_yaml::from_str::<Vec<Json>>(&std::fs::read_to_string(path).unwrap()).unwrap() {
            for rhai in [false, true].into_iter().filter(|rhai| !rhai || case["both"] == true) {
                let name = format!("{} in {}", case["name"], if rhai { "Rhai" } else { "Python" });
                failures.extend(problems(&case, rhai).iter().map(|problem| format!("{name}: {problem}")));
                count += 1;
            }
        }
    }
    assert!(count > 0 && failures.is_empty(), "{}", failures.join("\n"));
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
