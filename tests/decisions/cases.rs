//! Reads the decision cases and judges decisions by them, for the tests of the engine and of the command.

use serde_json::Value as Json;

pub struct Case {
    pub name: String,
    /// Each rule file's name and text.
    pub files: Vec<(String, String)>,
    pub jobs: Vec<Json>,
    /// Null unless the rules must not load.
    pub refused: Json,
}

/// Every case, once for each of its languages.
pub fn all() -> Vec<Case> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/decisions")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("yml".as_ref()));
    let written =
        paths.flat_map(|path| serde_yaml::from_str::<Vec<Json>>(&std::fs::read_to_string(path).unwrap()).unwrap());
    let mut cases = Vec::new();
    for case in written {
        for rhai in [false, true].into_iter().filter(|rhai| !rhai || case["both"] == true) {
            let texts = case["rules"].as_array().unwrap().iter().map(|text| written_in(rhai, text.as_str().unwrap()));
            cases.push(Case {
                name: format!("{} in {}", case["name"], if rhai { "Rhai" } else { "Python" }),
                files: (1..).map(|number| format!("{number}.yml")).zip(texts).collect(),
                jobs: case["jobs"].as_array().cloned().unwrap_or_default(),
                refused: case["refused"].clone(),
            });
        }
    }
    assert!(!cases.is_empty());
    cases
}

pub fn written_in(rhai: bool, text: &str) -> String {
    // The stretches go round: common, Python, Rhai.
    let kept = text.split(['«', '¦', '»']).enumerate().filter(|(index, _)| index % 3 != if rhai { 1 } else { 2 });
    let text: String = kept.map(|(_, stretch)| stretch).collect();
    match (rhai, text.contains("global: {")) {
        (false, _) => text,
        (true, true) => text.replace("global: {", "global: {language: rhai, "),
        (true, false) => text + "global: {language: rhai}\n",
    }
}

pub fn says(message: &Json, wanted: &Json) -> bool {
    wanted.as_str().is_none_or(|part| message.as_str().is_some_and(|message| message.contains(part)))
}

impl Case {
    /// What is wrong with the decision for one of `jobs`, if anything.
    pub fn fault(&self, trial: &Json, found: &Json) -> Option<String> {
        let wanted = trial["expect"].as_object().unwrap();
        let holds = |(key, value): (&String, &Json)| match value.as_object().filter(|_| key == "place") {
            Some(place) => place.iter().all(|(part, value)| found[key][part] == *value),
            None => found.get(key) == Some(value),
        };
        let status_holds = wanted.contains_key("status") || found["status"] == "ok";
        let is_right = status_holds && wanted.iter().all(holds) && says(&found["message"], &trial["says"]);
        (!is_right).then(|| format!("{}: {trial}\n  gave {found}", self.name))
    }
}
