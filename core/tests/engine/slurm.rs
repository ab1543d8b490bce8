//! The plug-in's side of the engine, in the cases that the real Slurm of `tests/hosts` cannot show.

use allot_core::slurm::Call;
use allot_core::{Job, Options, RuleSet, SourceFile, explain};
use serde_json::{Value, json};

const CLAMPS: &str = "destinations: {cluster: {runner: slurm, max_cores: 4, max_mem: 8, max_gpus: 2}}";
const OPEN: &str = "destinations: {cluster: {runner: slurm}}";
const CONFIG: &str = "defmempercpu=100 # MiB\r\nNODENAME=DEFAULT Sockets=2 CoresPerSocket=8 \\\r\n RealMemory=65536\r\n\
    NodeName=r[1-2]n[01-02] Gres=gpu:h100:8\r\n";

fn load(text: &str) -> RuleSet {
    RuleSet::load(vec![SourceFile::new("rules.yml", text)]).unwrap()
}

fn reply(rules: &str, own: Value) -> Value {
    let mut call = json!({
        "version": "slurm 25.11.2", "config": CONFIG, "is_batch": true, "user_id": 7, "user_name": "ann",
        "partitions": {"main": {"nodes": "r1n[01-02],r2n01", "flag_default": 1, "max_time": 4_294_967_295_u32}},
    });
    call.as_object_mut().unwrap().extend(own.as_object().unwrap().clone());
    serde_json::to_value(serde_json::from_value::<Call>(call).unwrap().answer(&load(rules), None)).unwrap()
}

fn job(reply: &Value) -> Value {
    serde_json::from_str(reply["job"].as_str().unwrap()).unwrap()
}

#[test]
fn later_releases_get_their_own_spellings() {
    let list = "cpu=8,gres/gpu:h100=4,license/ansys=1";
    let call = json!({
        "fields": {"num_tasks": 1, "cpus_per_task": 8, "pn_min_cpus": 8, "min_cpus": 8, "tres_per_task": list},
        "environment": {
            "SLURM_CPUS_PER_TASK": "8", "SLURM_TRES_PER_TASK": list, "SLURM_TRES_BIND": "gres/gpu:per_task:4",
        },
    });
    assert_eq!(reply(OPEN, call.clone())["fields"], json!({}));
    let (cut, list) = (reply(CLAMPS, call), "cpu=4,license/ansys=1,gres/gpu:h100:2");
    assert_eq!(cut["fields"], json!({"cpus_per_task": 4, "pn_min_cpus": 4, "min_cpus": 4, "tres_per_task": list}));
    let environment =
        json!({"SLURM_CPUS_PER_TASK": "4", "SLURM_TRES_PER_TASK": list, "SLURM_TRES_BIND": "gres/gpu:per_task:2"});
    assert_eq!(cut["environment"], environment);
}

#[test]
fn gpus_are_counted_in_any_spelling() {
    for (list, gpus) in [
        ("gres/gpu=3", 3),
        ("gres/gpu:2080ti", 1),
        ("gres/gpu:1g.5gb:2,gres/gpumem:9", 2),
        ("gres/gpu:1,gres/gpu:4,gres/gpu:0", 4),
        ("gres/gpu:1k", 1024),
    ] {
        assert_eq!(job(&reply(OPEN, json!({"fields": {"tres_per_node": list}})))["request"]["gpus"], gpus, "{list}");
    }
}

#[test]
fn nodes_and_defaults_come_from_the_configuration() {
    let request = |fields: Value| job(&reply(OPEN, json!({"fields": fields})))["request"].clone();
    let wide = request(json!({"num_tasks": 40}));
    assert_eq!(
        (&wide["nodes"], &wide["total_mem"], &wide["partition"]),
        (&json!(3), &json!(4000.0 / 1024.0), &json!("main"))
    );
    assert_eq!(request(json!({"min_mem_per_node": 0}))["mem"], 64);
    assert_eq!(request(json!({"shared": 0}))["total_gpus"], 8);
}

#[test]
fn a_node_that_is_not_listed_is_beyond_every_limit() {
    let call = json!({"config": "", "fields": {"min_mem_per_node": 0}});
    assert_eq!(reply(OPEN, call.clone())["fields"], json!({}));
    assert_eq!(reply(CLAMPS, call)["fields"], json!({"min_mem_per_node": 8192}));
    // With no default, Slurm gives a job all of a node's memory.
    let call = json!({"config": "NodeName=r1n01 RealMemory=9000", "fields": {}});
    assert_eq!(reply(CLAMPS, call)["fields"], json!({"min_mem_per_node": 8192}));
}

#[test]
fn the_default_account_is_the_role_and_names_stay_out_of_the_record() {
    let call = json!({"fields": {}, "default_account": "Lab", "default_qos": "normal", "groups": ["ann", "staff"]});
    let job = job(&reply(OPEN, call));
    assert_eq!(job["user"], json!({"id": 7, "email": "user7", "roles": ["lab"], "groups": ["user7", "staff"]}));
    assert_eq!(job["request"]["qos"], "normal");
}

#[test]
fn extreme_fields_are_answered() {
    let names = "min_nodes max_nodes num_tasks ntasks_per_node ntasks_per_tres cpus_per_task pn_min_cpus min_cpus \
        min_mem_per_cpu time_limit";
    for (first, second) in names.split(' ').flat_map(|first| names.split(' ').map(move |second| (first, second))) {
        for (one, other) in [(0, 0), (0, u64::MAX), (u64::from(u32::MAX), 65535), (u64::MAX, u64::MAX)] {
            let fields = json!({first: one as f64, second: other as f64, "tres_per_job": "gres/gpu:9p"});
            assert!(reply(CLAMPS, json!({"fields": fields}))["job"].is_string());
        }
    }
}

#[test]
fn max_walltime_is_a_clamp() {
    let rules = load(
        "tools: {long: {walltime: 2d}, coded: {max_walltime: 'cores * 60', cores: 2}, free: {max_walltime: 0}}\n\
         roles: {guest: {max_walltime: 1h}}\n\
         destinations: {d: {runner: slurm, nodes: [{max_walltime: 1d}]}}",
    );
    let job = |text: &str| std::rc::Rc::new(Job::from_yaml(text).unwrap());
    for (text, seconds) in [
        ("{tool: long, user: {email: a, roles: [guest]}}", Some(3600)),
        ("{tool: t, user: {email: a, roles: [guest]}, request: {walltime: 5m}}", Some(300)),
        ("{tool: t, user: {email: a, roles: [guest]}, request: {walltime: 0}}", Some(3600)),
        ("{tool: t, user: {email: a, roles: [guest]}}", None),
        ("{tool: coded, request: {walltime: 1h}}", Some(120)),
        ("{tool: free, request: {walltime: 1h}}", Some(3600)),
    ] {
        assert_eq!(
            rules.decide(&job(text), &Options::default()).placement().unwrap().allotment.walltime,
            seconds,
            "{text}"
        );
    }
    let rules = load(
        "destinations: {d: {runner: slurm, max_walltime: 1h, nodes: [{max_walltime: 1d}], params: {t: '{walltime}'}}}",
    );
    let long = job("{tool: t, request: {walltime: 2d}}");
    let (decision, trace) = rules.trace(&long, &Options::default());
    assert_eq!(decision.placement().unwrap().params.get("t").unwrap().as_str(), Some("3600"));
    assert!(
        explain::of_trace(&rules, &long, decision, &trace)
            .to_text(false)
            .contains("clamped from 172800 by max_walltime")
    );
}
