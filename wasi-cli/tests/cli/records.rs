//! Jobs as Galaxy, gxadmin, Slurm and histories record them.

use serde_json::json;

use crate::support::Folder;

const RULES: &str = "\
tools:
  learn:
    cores: 2
    mem: 8
    rules:
      - if: job.get_param_values(app).get('model', {}).get('kind') == 'graph'
        gpus: 1
      - if: job.get_param_values(app).get('model', {}).get('layers') == 3
        cores: 3
destinations:
  cluster: {runner: slurm}
";
const TOOL: &str = r#"<tool id="learn" version="1"><inputs><section name="model">
<param name="kind" type="text"/><param name="layers" type="integer" value="1"/></section></inputs></tool>"#;

fn folder() -> Folder {
    let reply = json!({
        "model_class": "Job", "id": "f2db41e1fa331b3e", "tool_id": "learn", "tool_version": "1",
        "user_email": "ann@example.org", "destination_id": "old", "inputs": {},
        "params": {"model": r#"{"kind": "graph", "layers": "3"}"#, "dbkey": r#""?""#},
        "job_metrics": [{"name": "galaxy_slots", "raw_value": "2.0000000"}, {"name": "galaxy_memory_mb", "raw_value": "4096"}],
    });
    Folder::new().with("rules.yml", RULES).with("reply.json", format!("{reply:#}")).with("learn.xml", TOOL)
}

#[test]
fn galaxys_encoded_params_reach_the_rules_and_the_form_gives_their_types() {
    let bare = folder().run("allot decide rules.yml --job reply.json");
    assert!(bare.ends(0).contains("2 cores, 8 GiB, 1 GPU") && bare.stderr.contains("`model.layers`"), "{bare:#?}");
    let typed = folder().run("allot decide rules.yml --job reply.json --tools learn.xml");
    assert!(typed.ends(0).contains("3 cores") && !typed.stderr.contains("`model.layers`"), "{typed:#?}");
}

#[test]
fn encoded_params_in_a_job_document_are_pointed_out() {
    let ran =
        folder().run(r#"allot decide rules.yml --job - <<< '{"tool": "learn", "params": {"model": "{\"kind\": 1}"}}'"#);
    assert!(ran.stderr.contains("the JSON in `model` is text"), "{ran:#?}");
}

#[test]
fn explain_says_where_the_decision_is_not_what_ran() {
    let ran = folder().run("allot explain rules.yml --job reply.json");
    assert!(ran.ends(0).contains("mem: ran with 4 GiB, but the rules give 8 GiB"), "{ran:#?}");
    let ran = folder().run("allot explain rules.yml --job reply.json --format json").json()["ran"].clone();
    assert_eq!((&ran["same"], &ran["differences"][0]["key"]), (&json!(["cores"]), &json!("destination")));
}

#[test]
fn gxadmins_tables_are_read_in_each_of_their_forms() {
    for table in [
        " id | tool_id | destination_id\n----+---------+------\n  7 | learn   | old\n(1 row)\n",
        "id\ttool_id\tdestination_id\r\n7\tlearn\told\r\n",
        "\u{feff}ID,Tool_ID,Destination_ID\n\n7,learn,old\n",
        r#"[{"id": 7, "tool_id": "learn", "destination_id": "old"}]"#,
    ] {
        let folder = folder().with("jobs", table);
        assert!(folder.run("allot explain rules.yml --job jobs").ends(0).contains("ran with old"), "{table}");
        assert_eq!(folder.run("allot decide rules.yml --jobs jobs").json_lines()[0]["job"]["id"], 7, "{table}");
    }
    folder()
        .with("jobs", "id,tool_id\n1,a\n2,b\n")
        .run("allot decide rules.yml --job jobs")
        .refuses(&["2 jobs", "--jobs"]);
}

#[test]
fn a_history_is_decided_compared_and_linted_as_jobs() {
    let history = "tool,requested_mem_bytes,peak_mem_bytes,runtime_seconds\nlearn,64G,2G,60\nlearn,8G,2G,60\n";
    let folder = folder().with("history.csv", history).with("new.yml", "tools: {learn: {mem: 4}}");
    let ran = folder.run("gzip -c history.csv | allot decide rules.yml --jobs -");
    assert_eq!((&ran.json_lines()[0]["mem"], &ran.json_lines()[0]["ran"]["mem"]), (&json!(8), &json!(64)));
    assert!(ran.stderr.ends_with("2 jobs: 2 on cluster\nnot as they ran: mem for 1\n"), "{ran:#?}");
    let diff = folder.run("allot diff --old rules.yml --new rules.yml new.yml --jobs history.csv --format json");
    assert_eq!(diff.json()["changes"].as_array().unwrap().len(), 2);
    folder.run("allot lint rules.yml --jobs history.csv").ends(0);
}
