//! `allot serve --http`, with one server and its pools in memory. `tests/hosts/test_service.py` has the rest.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Folder, RULES, Server, repository};

fn pooled() -> Folder {
    Folder::new().with("rules.yml", std::fs::read(repository().join("docs/samples/service/rules.yml")).unwrap())
}

fn ask(server: &Server, request: &str, body: Value) -> Value {
    let (status, body) = server.ask(request, "", &body.to_string());
    assert_eq!(status, 200, "{body}");
    serde_json::from_str(&body).unwrap()
}

fn until(mut test: impl FnMut() -> bool) {
    assert!((0..1200).any(|_| test() || (std::thread::sleep(Duration::from_millis(50)), false).1));
}

#[test]
fn a_pool_counts_each_job_once_and_each_user_apart_until_it_is_released() {
    let folder = pooled();
    let server = Server::start(&folder, "allot serve rules.yml --http 0 --record-jobs jobs.jsonl");
    let job = |id: Value, user: Value| json!({ "id": id, "tool": "bwa", "user": user });
    let status = |path: &str, job| ask(&server, &format!("POST /v1/{path}"), job)["status"].clone();
    let ann = || json!({ "id": "5f0c-ann", "email": "ann" });
    assert_eq!(status("decide?dry_run=true", job("dry".into(), ann())), "ok");
    assert_eq!([1, 1, 2].map(|id| status("decide", job(id.into(), ann()))), ["ok", "ok", "wait"]);
    assert_eq!(ask(&server, "POST /v1/explain", job(2.into(), ann()))["decision"]["status"], "wait");
    assert_eq!(["bob", "bob", "eve"].map(|user| status("decide", job(Value::Null, user.into()))), ["ok", "wait", "ok"]);
    assert_eq!(ask(&server, "POST /v1/release", job("1".into(), ann()))["released"], true);
    assert_eq!(ask(&server, "POST /v1/render/slurm", job(2.into(), ann()))["rendered"]["data"]["cpus-per-task"], "8");
    assert_eq!(status("decide", json!({ "rules": "/etc/passwd" })), "error");
    assert!(
        server.ask("GET /metrics", "", "").1.contains("allot_decisions_total{status=\"ok\",destination=\"cluster\"} 5")
    );
    let replayed =
        folder.with("new.yml", RULES).run("allot diff --old rules.yml --new new.yml --jobs jobs.jsonl --format json");
    assert_eq!(replayed.json()["totals"]["jobs"], 7);
}

#[test]
fn a_forgotten_job_expires() {
    let folder = pooled();
    let server = Server::start(&folder, "allot serve rules.yml --http 0 --hold 1s");
    let is_placed =
        |id| ask(&server, "POST /v1/decide", json!({ "id": id, "tool": "bwa", "user": "ann" }))["status"] == "ok";
    assert!(is_placed(1));
    until(|| is_placed(2));
}

#[test]
fn a_destination_that_is_down_is_not_tried_and_a_misspelt_one_is_pointed_out() {
    let folder = pooled();
    let server = Server::start(&folder, "allot serve rules.yml --http 0");
    let decide = |query| ask(&server, &format!("POST /v1/decide?{query}"), json!({ "tool": "bwa" }));
    assert!(decide("down=cluster&down=cloud")["message"].as_str().unwrap().contains("said to be down"));
    assert!(decide("down=clustr")["warnings"][0]["message"].as_str().unwrap().contains("did you mean `cluster`"));
    assert_eq!(server.ask("POST /v1/decide?dwn=cluster", "", "{}").0, 400);
}

#[test]
fn edits_lose_no_request_and_a_broken_one_shows_in_the_health_check() {
    let folder = Folder::new().with("allot.yml", "version: 1\nrules: [rules.yml]\n");
    let (server, is_done) = (Server::start(&folder, "allot serve --http 0"), AtomicBool::new(false));
    let cores = || ask(&server, "POST /v1/decide", json!({ "tool": "bwa" }))["cores"].as_i64().unwrap();
    let health = || ask(&server, "GET /healthz", Value::Null);
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    std::thread::scope(|scope| {
        let load = scope.spawn(|| (0..20_000).take_while(|_| !is_done.load(Ordering::Relaxed)).all(|_| cores() >= 4));
        write("rules.yml", &RULES.replace("cores: 4", "cores: 6"));
        until(|| cores() == 6);
        write("allot.yml", "version: 1\nrules: [rules.yml, more.yml]\n");
        until(|| health()["status"] == "degraded");
        assert!(health()["rules_error"].as_str().unwrap().contains("more.yml") && cores() == 6);
        write("more.yml", "tools: {bwa: {cores: 7}}");
        until(|| cores() == 7 && health()["status"] == "ok");
        is_done.store(true, Ordering::Relaxed);
        assert!(load.join().unwrap());
    });
}

#[test]
fn it_finishes_a_request_that_it_has_begun_before_it_stops() {
    let folder = Folder::new();
    let mut server = Server::start(&folder, "allot serve rules.yml --http 0");
    let (mut stream, mut reply) = (TcpStream::connect(server.address()).unwrap(), String::new());
    write!(stream, "POST /v1/decide HTTP/1.1\r\nHost: a\r\nContent-Length: 14\r\n\r\n").unwrap();
    folder.run(&format!("kill {}", server.process.id())).ends(0);
    until(|| TcpStream::connect(server.address()).is_err());
    write!(stream, r#"{{"tool":"bwa"}}"#).and_then(|()| stream.read_to_string(&mut reply)).unwrap();
    assert!(reply.contains(r#""cores":4"#) && server.process.wait().unwrap().success(), "{reply}");
}

#[test]
fn strangers_web_pages_and_large_bodies_are_turned_away() {
    let folder = Folder::new().with("token", "\u{feff}secret\r\n");
    folder.run("allot serve missing.yml --http 0.0.0.0:0").refuses(&["--no-auth"]);
    let server = Server::start(&folder, "allot serve rules.yml --http 0 --token-file token");
    let statuses = ["", "Authorization: Bearer secre\r\n", "Authorization: Bearer secret\r\n"];
    assert_eq!(statuses.map(|headers| server.ask("POST /v1/decide", headers, "{}").0), [401, 401, 200]);
    assert_eq!(["GET /metrics", "GET /healthz"].map(|request| server.ask(request, "", "").0), [401, 200]);
    let open = Server::start(&folder, "allot serve rules.yml --http 0");
    assert_eq!(open.ask("POST /v1/decide", "Origin: http://other.example\r\n", "{}").0, 403);
    let (mut stream, mut status) = (TcpStream::connect(open.address()).unwrap(), [0; 12]);
    write!(stream, "POST /v1/decide HTTP/1.1\r\nHost: a\r\nContent-Length: 9999999\r\n\r\n").unwrap();
    assert_eq!(stream.read_exact(&mut status).map(|()| status).unwrap(), *b"HTTP/1.1 413");
}

#[test]
fn on_pipes_a_pool_that_nothing_counts_earns_a_warning() {
    let request = json!({ "do": "decide", "job": { "id": "a", "tool": "bwa", "user": "ann" } });
    let ran = pooled().run(&format!("echo '{request}' | allot serve rules.yml"));
    assert_eq!(ran.json()["decision"]["warnings"][0]["code"], "pool-not-counted");
}
