//! Share links, saved work and the job form's edits.

use allot_workspace::job::{JobDocument, read_value, write_value};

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
