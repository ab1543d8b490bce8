//! Share links, saved work and the job form's edits.

use allot_workspace::job::{JobDocument, read_value, write_value};
use allot_workspace::saved::Saved;
use allot_workspace::{File, Workspace, link, unused_name};

fn file(name: &str, text: &str) -> File {
    File { name: name.into(), text: text.into() }
}

fn workspace() -> Workspace {
    Workspace { files: [file("a.yml", "tools: {} # 🧬\r\n")].into(), job: "tool: bwa\n".into(), ..Default::default() }
}

#[test]
fn a_link_brings_back_the_workspace() {
    let fragment = link::encode(&workspace());
    assert_eq!(link::decode(&fragment), Ok(workspace()));
    assert_eq!(link::decode(&format!("{fragment}).")), Ok(workspace()));
}

#[test]
fn links_and_saved_work_of_version_1_still_open() {
    assert_eq!(
        link::decode(
            "v1.eJyrVkrLzEktVrKKrlbKS8xNVbJSStSrzM1R0lEqSa0oAXJL8vNziq0UqmsVlBU-zF--JqYoJk-pNlZHKSs_CSptpZBUnggSBQAVIhrW"
        ),
        Ok(workspace())
    );
    let text = r#"{"version":1,"work":{"workspace":{"files":[],"job":"tool: a"},"baseline":[],"edited":true}}"#;
    assert_eq!(&*Saved::decode(text).unwrap().workspace.job, "tool: a");
}

#[test]
fn a_link_cut_anywhere_is_refused() {
    let fragment = link::encode(&workspace());
    for end in 0..fragment.len() {
        assert!(link::decode(&fragment[..end]).unwrap_err().contains("cut short"), "cut at {end}");
    }
}

#[test]
fn refusals_name_their_cause() {
    let refusal = |files: Vec<File>| link::decode(&link::encode(&Workspace { files: files.into(), ..workspace() }));
    assert!(refusal(vec![file("a", &" ".repeat(link::MAX_BYTES))]).unwrap_err().contains("more than 20 MiB"));
    assert!(refusal(vec![file("a", ""); 2]).unwrap_err().contains("same name"));
    assert!(refusal(vec![file("a", ""); 201]).unwrap_err().contains("more than 200 files"));
    assert!(link::decode("v2.AAAA").unwrap_err().contains("newer"));
    assert!(Saved::decode(r#"{"version":2,"work":7}"#).unwrap_err().contains("newer"));
    assert!(Saved::decode("{").unwrap_err().contains("damaged"));
}

#[test]
fn saved_work_comes_back() {
    let saved = Saved { workspace: workspace(), baseline: [file("old.yml", "")].into(), edited: true };
    assert_eq!(Saved::decode(&saved.encode()), Ok(saved));
}

#[test]
fn a_second_file_of_one_name_keeps_its_extensions() {
    let files = [file("tools.yml.j2", ""), file("tools-2.yml.j2", "")];
    assert_eq!(&*unused_name(&files, "tools.yml.j2"), "tools-3.yml.j2");
    assert_eq!(&*unused_name(&files, " "), "rules.yml");
}

#[test]
fn the_form_keeps_keys_that_it_does_not_show() {
    let mut job = JobDocument::parse("tool: bwa\nstate: new\ninputs: [{name: a, size: 1}, {size: 2}]").unwrap();
    job.set_text(&["tool", "version"], "1.10");
    job.set_input_sizes(&["3 GiB".into()]);
    job.set(&["params", "a", "b"], Some(read_value("4")));
    let expected = "{tool: {id: bwa, version: '1.10'}, state: new, inputs: [{name: a, size: 3 GiB}, {size: 2}]";
    assert_eq!(
        JobDocument::parse(&job.to_yaml()),
        JobDocument::parse(&format!("{expected}, params: {{a: {{b: 4}}}}}}"))
    );
    job.set(&["params", "a", "b"], None);
    assert_eq!(Ok(job), JobDocument::parse(&format!("{expected}}}")));
}

#[test]
fn the_private_role_comes_first_and_follows_the_email() {
    let mut job = JobDocument::parse("user: ann@example.org").unwrap();
    job.set_roles("training, admins,");
    job.set_user("bo@example.org");
    assert_eq!(job.text(&["user", "roles"]), "bo@example.org, training, admins");
    assert_eq!(job.roles(), "training, admins");
    job.set_user("");
    assert_eq!(job.to_yaml(), "{}\n");
}

#[test]
fn values_read_back_as_they_were_written() {
    for yaml in ["GNN", "'12'", "12", "'true'", "'a: b'", "'1 # x'", "{$set: [a]}", "''", "null", "\"a\\nb\"", "' a'"] {
        let value: serde_yaml::Value = serde_yaml::from_str(yaml).unwrap();
        assert_eq!(read_value(&write_value(&value)), value, "{yaml}");
    }
}
