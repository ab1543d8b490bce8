//! `allot serve` and the commands are two doors to one API, so they give the same results.

use serde_json::{Value, json};

use crate::support::Folder;

const OLD: &str = "tools:\n  sort: {cores: 2, mem: 64}\ndestinations: {cluster: {runner: slurm}}\n";
const NEW: &str = "tools:\n     sort: {cores: 4, gpu: 1}\ndestinations: {cluster: {runner: slurm}}\n";
const SUITE: &str = "version: 1\ntests:\n  - {name: sorts, job: {tool: sort}, expect: {cores: 3}}\n";
const LISTING: &str = "NODELIST|PARTITION|CPUS|MEMORY\nn1|batch|8|32000\n";

fn served(folder: Folder, requests: &[Value]) -> (Folder, Vec<Value>) {
    let folder = folder.with("requests", requests.iter().map(|request| format!("{request}\n")).collect::<String>());
    let replies = folder.run("allot serve old.yml < requests").json_lines();
    (folder, replies)
}

#[test]
fn each_request_gives_what_its_command_prints() {
    let history =
        "tool,requested_mem_bytes,peak_mem_bytes,runtime_seconds\n".to_owned() + &"sort,64G,2G,60\n".repeat(80);
    let files = [("old.yml", OLD), ("new.yml", NEW), ("suite.yml", SUITE), ("sinfo", LISTING), ("past.csv", &history)];
    let [_, new, suite, listing, past] = files.map(|(name, text)| json!({"name": name, "text": text}));
    let cases = [
        (json!({"do": "lint", "rules": {"files": [new]}}), "/lint", "lint new.yml"),
        (json!({"do": "test", "suite": suite}), "/test", "test suite.yml --rules old.yml"),
        (json!({"do": "diff", "new": {"files": [new]}}), "/diff", "diff --old old.yml --new new.yml"),
        (json!({"do": "advise", "history": [past]}), "/advise/report", "advise old.yml --history past.csv"),
        (json!({"do": "explain", "job": "tool: sort"}), "/explain", "explain old.yml --tool sort"),
        (json!({"do": "dump"}), "/dump", "dump old.yml"),
    ];
    let others = [json!({"do": "format", "file": new}), json!({"do": "inventory", "listing": listing})];
    let requests: Vec<_> = others.into_iter().chain(cases.iter().map(|case| case.0.clone())).collect();
    let (folder, replies) = served(files.iter().fold(Folder::new(), |it, (name, text)| it.with(name, text)), &requests);
    assert_eq!(replies.len(), requests.len());
    assert_eq!(replies[0]["format"], folder.run("allot fmt new.yml").ends(0));
    assert_eq!(replies[1]["inventory"]["text"], folder.run("allot inventory sinfo").ends(0));
    for ((_, part, command), reply) in cases.iter().zip(&replies[2..]) {
        assert_eq!(reply.pointer(part), Some(&folder.run(&format!("allot {command} --format json")).json()), "{reply}");
    }
}

#[test]
fn a_faulty_request_says_why_and_leaves_the_rules() {
    let broken = json!({"files": [{"name": "broken.yml", "text": "tools: ["}]});
    let faults = [
        (json!({"do": "diff", "new": broken}), "broken.yml:1"),
        (json!({"do": "lint", "ignore": ["unknown-kye"]}), "did you mean `unknown-key`"),
        (json!({"do": "lint", "jobs": [{"tool": "sort"}, {}]}), "jobs[1]"),
        (json!({"do": "lint", "files": []}), "`files`"),
        (json!({"do": "explain"}), "no job was given"),
        (json!({"do": "advise", "history": [{"name": "past.csv"}]}), "either `text` or `base64`"),
    ];
    let decide = json!({"do": "decide", "job": {"tool": "sort"}});
    let requests: Vec<_> = faults.iter().map(|fault| fault.0.clone()).chain([decide]).collect();
    let (_, replies) = served(Folder::new().with("old.yml", OLD), &requests);
    for ((_, cause), reply) in faults.iter().zip(&replies) {
        assert!(reply["failed"]["message"].as_str().is_some_and(|message| message.contains(cause)), "{reply}");
    }
    assert_eq!(replies[faults.len()]["decision"]["cores"], 2);
}
