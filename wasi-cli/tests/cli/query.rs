//! `allot query`. The manual's page shows its text.

use crate::support::Folder;
use crate::tools::site;

#[test]
fn each_row_is_what_its_job_is_decided_to_get() {
    let folder = site();
    let rows = folder.run("allot query rules.yml --tools site/listing.json --format json").json();
    let rows = rows.as_array().unwrap();
    let jobs: String = rows.iter().map(|row| format!("{}\n", row["job"])).collect();
    let decisions = folder.with("jobs.jsonl", jobs).run("allot decide rules.yml --jobs jobs.jsonl").json_lines();
    assert!(rows.len() >= 7 && rows.len() == decisions.len());
    for (row, decision) in rows.iter().zip(decisions) {
        ["status", "destination", "cores", "mem", "gpus"].iter().for_each(|key| assert_eq!(row[key], decision[key]));
    }
}

#[test]
fn a_drain_moves_what_can_move_and_breaks_the_rest() {
    let ran = site().run("allot query rules.yml --tools site --without small --without gpu --format json");
    let rows = ran.json().as_array().unwrap().clone();
    let moves: std::collections::BTreeSet<String> = rows
        .iter()
        .map(|row| {
            format!("{} {} {} {}", row["was"], row["status"], row["destination"], row["changed"]).replace('"', "")
        })
        .collect();
    assert_eq!(Vec::from_iter(moves), ["gpu no_destination null true", "large ok large false", "small ok large true"]);
    site().run("allot query rules.yml --without smal").refuses(&["did you mean `small`?"]);
}

#[test]
fn a_filter_is_in_the_language_of_the_rules() {
    let rules =
        "global: {language: rhai}\ntools: {a: {cores: 2, gpus: 1}, b: {cores: 2}}\ndestinations: {d: {runner: local}}";
    let folder = Folder::new().with("rules.yml", rules);
    let rows = folder.run("allot query rules.yml --where 'gpus == 0 && cores == 2' --format json").json();
    assert_eq!((rows.as_array().unwrap().len(), rows[0]["tool"].as_str()), (1, Some("b")));
    site().run("allot query rules.yml --where 'gpu > 0'").refuses(&["gpu", "a row has"]);
    site().run("allot query rules.yml --where 'gpus >'").refuses(&["cannot filter the rows"]);
}

#[test]
fn text_stays_text_in_csv() {
    let listing = r#"[{"id": "=SUM(1,\"2\")"}, {"id": "007"}]"#;
    let folder =
        Folder::new().with("rules.yml", "destinations: {'@home': {runner: local}}").with("tools.json", listing);
    let ran = folder.run("allot query rules.yml --tools tools.json --format csv");
    let rows: Vec<&str> = ran.ends(0).lines().skip(1).collect();
    assert_eq!(rows, [r#""'007",ok,"'@home",,,,,,true"#, r#""'=SUM(1,""2"")",ok,"'@home",,,,,,true"#]);
}
