//! The live-host boundary: with no host, with `answers`, and with a fake host that follows a script.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use allot_core::decide::{Decision, Options};
use allot_core::host::{Admission, Admitted, Answer, Host, Offer, Question};
use allot_core::job::Job;
use allot_core::rules::RuleSet;
use allot_core::source::SourceFile;
use serde_json::{Value, json};

use crate::galaxy::{outcome, run};

/// Expects questions in order, each with at least the given keys, and gives the answer beside it.
struct Scripted {
    offer: Offer,
    script: RefCell<VecDeque<(Value, Value)>>,
}

impl Scripted {
    fn new(offer: Value, script: Value) -> Rc<Self> {
        let script = RefCell::new(serde_json::from_value(script).unwrap());
        Rc::new(Self { offer: serde_json::from_str(&offer.to_string()).unwrap(), script })
    }

    fn next(&self, asked: Value) -> String {
        let (expected, answer) = self.script.borrow_mut().pop_front().unwrap_or_else(|| panic!("unexpected: {asked}"));
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(&asked[key], value, "in {asked}");
        }
        answer.to_string()
    }

    fn options(self: &Rc<Self>) -> Options {
        Options { host: Some(self.clone()), ..Options::default() }
    }
}

impl Host for Scripted {
    fn ask(&self, question: &Question) -> Answer {
        Answer::from_json(&self.next(json!(question)))
    }

    fn offer(&self) -> &Offer {
        &self.offer
    }

    fn admit(&self, admission: &Admission) -> Admitted {
        serde_json::from_str(&self.next(json!(admission))).unwrap()
    }
}

fn job(answers: Value) -> Job {
    Job::from_json(&json!({"tool": "t", "user": "ann@example.org", "answers": answers}).to_string()).unwrap()
}

fn alone(code: &str, answers: Value) -> Decision {
    run(code, job(answers), &Options::default())
}

fn hosted(code: &str, offer: Value, script: Value) -> Decision {
    let host = Scripted::new(offer, script);
    let decision = run(code, job(json!({})), &host.options());
    assert!(host.script.borrow().is_empty(), "not asked: {:?}\n{decision:?}", host.script);
    decision
}

fn handle(number: i64) -> Value {
    json!({"value": {"$handle": number}})
}

#[test]
fn each_use_needs_the_host_and_the_named_answer_does_instead() {
    for (code, key) in [
        ("app.config.cluster_name", "app.config.cluster_name"),
        ("app.model.context.execute('select 1')", "app.model.context.execute"),
        ("job_wrapper.working_directory", "job_wrapper.working_directory"),
        ("tool.name", "tool.name"),
        ("someone = user\nsomeone.groups", "user.groups"),
        ("job.history.name", "job.history.name"),
        ("open('/etc/motd')", "open"),
        ("import socket as net\nnet.gethostname()", "net.gethostname"),
        ("from socket import gethostname\ngethostname()", "gethostname"),
        ("import os\nos.path.exists('x')", "os.path.exists"),
        ("helpers.concurrent_job_count_for_tool(app, tool)", "helpers.concurrent_job_count_for_tool"),
    ] {
        let decision = alone(code, json!({}));
        assert_eq!(
            (decision.status(), decision.reason().unwrap().answer.as_deref()),
            ("needs_host", Some(key)),
            "{code}"
        );
        assert_eq!(outcome(&alone(code, json!({key: 7}))), "7", "{code}");
    }
}

#[test]
fn importing_and_passing_need_no_host() {
    let code = "import os, psycopg2.extras, tpv.core.entities\nfrom sqlalchemy import text\nfrom tpv.core import helpers as own\n\
                [app, text][0] is None, os.path.join('a', 'b'), tpv.core.entities.TagType.PREFER.name, own.GIGABYTES > 1";
    let decision = alone(code, json!({}));
    assert_eq!(outcome(&decision), "(False, 'a/b', 'PREFER', True)");
    assert_eq!(decision.warnings, []);
}

#[test]
fn code_that_catches_the_absence_leaves_a_warning() {
    let text = "tools:\n  t:\n    cores: |\n      try:\n        n = app.config.cores\n      except Exception:\n        \
                n = 2\n      n\ndestinations:\n  d: {runner: local}\n";
    let rules = RuleSet::load(vec![SourceFile::new("rules.yml", text)]).unwrap();
    let decision = rules.decide(&Rc::new(job(json!({}))), &Options::default());
    assert_eq!(json!(decision)["cores"], 2);
    assert!(decision.warnings[0].message.starts_with("rules.yml:5: `app.config` needs"), "{decision:?}");
}

#[test]
fn every_kind_of_use_is_one_question() {
    let code = "from db import Job\nquery = app.query(Job.id > 3, limit=(1, {2}))\nquery['a'] = query[0]\n\
                bool(query), len(query), 4 in query, f'{query}', [row for row in query]";
    let script = json!([
        [{"ask": "import", "module": "db", "member": "Job"}, handle(1)],
        [{"ask": "attribute", "of": {"$handle": 1}, "name": "id"}, handle(2)],
        [{"ask": "operator", "symbol": ">", "operands": [{"$handle": 2}, 3]}, handle(3)],
        [{"ask": "root", "name": "app"}, handle(0)],
        [{"ask": "call", "of": {"$handle": 0}, "method": "query", "args": [{"$handle": 3}],
          "keywords": {"limit": {"$tuple": [1, {"$set": [2]}]}}}, handle(4)],
        [{"ask": "item", "key": 0}, {"value": {"$date": "2026-01-15"}}],
        [{"ask": "set_item", "key": "a", "value": {"$date": "2026-01-15"}}, {"value": null}],
        [{"ask": "truth"}, {"value": false}],
        [{"ask": "operator", "symbol": "len"}, {"value": 1}],
        [{"ask": "operator", "symbol": "in", "operands": [4, {"$handle": 4}]}, {"value": true}],
        [{"ask": "text"}, {"value": "SELECT"}],
        [{"ask": "iterate"}, {"value": {"$handle": 5, "iterator": true}}],
        [{"ask": "next", "of": {"$handle": 5}}, {"value": [{"$dict": [[1, {"$float": "inf"}]]}]}],
        [{"ask": "next"}, {"value": []}],
    ]);
    assert_eq!(outcome(&hosted(code, json!({}), script)), "(False, 1, True, 'SELECT', [{1: inf}])");
}

#[test]
fn a_host_exception_leaves_its_with_block_and_is_caught_by_class() {
    let code = "from db import connect, Error, Other\ntry:\n  with connect() as link:\n    link.run()\n\
                except Other:\n  seen = 'other'\nexcept Error as error:\n  seen = str(error), isinstance(error, OSError)\nseen";
    let script = json!([
        [{"member": "connect"}, handle(1)],
        [{"member": "Error"}, {"value": {"$handle": 2, "class": "db.Error"}}],
        [{"member": "Other"}, {"value": {"$handle": 3, "class": "db.Other"}}],
        [{"ask": "call"}, handle(4)],
        [{"ask": "enter", "of": {"$handle": 4}}, handle(5)],
        [{"method": "run"}, {"raise": {"classes": ["db.Timeout", "db.Error", "builtins.OSError"], "args": ["slow"]}}],
        [{"ask": "exit", "of": {"$handle": 4}}, {"value": false}],
    ]);
    assert_eq!(outcome(&hosted(code, json!({}), script)), "('slow', True)");
}

#[test]
fn an_uncaught_or_refused_use_says_so() {
    let failing = json!([[{}, handle(0)], [{}, {"raise": {"classes": ["db.Timeout", "builtins.Exception"]}}]]);
    assert_eq!(outcome(&hosted("app.run()", json!({}), failing)), "Timeout");
    let refused = hosted("app.run()", json!({}), json!([[{}, {"refuse": "not here"}]]));
    assert_eq!(refused.status(), "needs_host");
    assert!(refused.reason().unwrap().message.contains("not here"));
    let malformed = json!([[{}, handle(0)], [{}, {"value": {"$what": 1}}]]);
    assert_eq!(outcome(&hosted("app.run()", json!({}), malformed)), "TypeError");
}

#[test]
fn a_deferred_part_is_fetched_once_and_only_when_read() {
    let offer = json!({"deferred": ["params", "inputs", "history_tags", "preferences"]});
    let script = json!([[{"ask": "fetch", "part": "inputs"}, {"value": [{"size": 1u64 << 31}]}]]);
    let code = "input_size, helpers.get_input_size(job), user.email";
    assert_eq!(outcome(&hosted(code, offer, script)), "(2.0, 2.0, 'ann@example.org')");
}

#[test]
fn real_objects_serve_all_but_identity() {
    let script = json!([
        [{"ask": "root", "name": "job"}, {"value": {"$handle": 0, "root": "job"}}],
        [{"ask": "attribute", "name": "history"}, handle(1)],
        [{"ask": "attribute", "name": "user"}, {"value": {"$handle": 2, "root": "user"}}],
    ]);
    assert_eq!(outcome(&hosted("job.history.user is user, tool.id", json!({"objects": true}), script)), "(True, 't')");
}

#[test]
fn log_messages_reach_a_host_that_wants_them() {
    let script = json!([[{"ask": "log", "level": 30, "message": "3 jobs"}, {"value": null}]]);
    let code = "log.debug('unseen')\nlog.warning('%d jobs', 3)";
    assert_eq!(outcome(&hosted(code, json!({"log_level": 20}), script)), "None");
}

#[test]
fn a_recorded_host_replays() {
    let call = json!({"ask": "call", "of": {"$handle": 0}, "method": "count", "args": [2], "keywords": {}});
    let recorded = json!({"$host": [
        {"question": {"ask": "root", "name": "app"}, "answer": handle(0)},
        {"question": call, "answer": {"value": 5}},
        {"question": call, "answer": {"value": 6}},
    ]});
    assert_eq!(outcome(&alone("[app.count(2) for _ in range(3)]", recorded.clone())), "[5, 6, 6]");
    assert_eq!(outcome(&alone("app.count(3)", recorded)), "needs_host");
}

#[test]
fn a_ledger_admits_in_one_question() {
    let unreachable = json!({"unreachable": "down"});
    for (fail_open, answer, status) in [
        (false, json!("recorded"), "ok"),
        (true, json!("full"), "wait"),
        (false, unreachable.clone(), "wait"),
        (true, unreachable, "ok"),
    ] {
        let text = format!(
            "global: {{resource_pool_store: {{url: 'valkey://localhost'}}}}\ntools:\n  t: {{cores: 2}}\n\
             pools:\n  all: {{max_concurrent_cores: 4, fail_open: {fail_open}}}\ndestinations:\n  d: {{runner: local}}\n"
        );
        let claim = json!({
            "pool": "all", "request": {"cores": 2.0, "mem": 0.0, "gpus": 0.0},
            "budget": {"cores": 4.0, "mem": null, "gpus": null},
            "oversize": false, "max_oversize": 0, "reserve_pool": false, "fail_open": fail_open,
        });
        let host = Scripted::new(json!({"ledger": true}), json!([[{"ask": "admit", "pools": [claim]}, answer]]));
        let rules = RuleSet::load(vec![SourceFile::new("rules.yml", &text)]).unwrap();
        assert_eq!(rules.decide(&Rc::new(job(json!({}))), &host.options()).status(), status);
        assert!(host.script.borrow().is_empty());
    }
}
