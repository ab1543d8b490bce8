//! Many jobs, as JSON lines.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::support::{Folder, shell};

pub const DRAWING_RULES: &str =
    "tools: {.*: {cores: job.id, mem: 'import random; random.random()'}}\ndestinations: {a: {}}";

#[test]
fn a_bad_line_gets_an_error_and_the_stream_goes_on() {
    let overlong = format!(r#"{{"tool": "{}"}}"#, "x".repeat(5 << 20));
    let lines = [
        b"\xef\xbb\xbf{\"tool\": \"bwa\"}\r".as_slice(),
        b"",
        b"{\"tol\": 1}",
        b"\xff",
        overlong.as_bytes(),
        b"[",
        b"{\"tool\": \"bwa\"}",
    ];
    let decisions =
        Folder::new().with("jobs", lines.join(&b'\n')).run("cat jobs | allot decide rules.yml --jobs -").json_lines();
    let statuses: Vec<_> = decisions.iter().map(|decision| decision["status"].as_str().unwrap()).collect();
    assert_eq!(statuses, ["ok", "error", "error", "error", "error", "ok"]);
    assert_eq!(decisions[1]["message"], "line 3: unknown key `tol` (did you mean `tool`?)");
    assert_eq!(decisions[3]["message"], "line 5: the job is larger than the limit of 4 MiB");
}

#[test]
fn each_answer_comes_before_the_next_job_is_sent() {
    let folder = Folder::new();
    let mut command = shell(folder.path(), "timeout 120 allot decide rules.yml --jobs -");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut jobs, mut answers) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    // The start of the next line must not hold up the answer either.
    for (sent, status) in [("{\"tool\": \"bwa\"}\n{\"tool\":", "ok"), (" 1, \"x\": 1}\n", "error")] {
        jobs.write_all(sent.as_bytes()).unwrap();
        assert!(answers.next().unwrap().unwrap().starts_with(&format!(r#"{{"status":"{status}""#)));
    }
    drop(jobs);
    assert!(child.wait().unwrap().success());
}

#[test]
fn draws_are_fresh_unless_seeded_or_switched_off() {
    let folder = Folder::new().with("rules.yml", DRAWING_RULES).with("jobs", "{\"tool\": \"a\"}\n".repeat(2));
    let draws = |flags| {
        let decisions = folder.run(&format!("allot decide rules.yml --jobs jobs {flags}")).json_lines();
        [0, 1].map(|line| decisions[line]["mem"].as_f64().unwrap())
    };
    assert_eq!(draws("--no-random"), [0.5, 0.5]);
    assert_ne!(draws(""), draws(""));
    let seeded = draws("--seed 7");
    assert_eq!(seeded, draws("--seed 7"));
    assert_ne!(seeded[0], seeded[1]);
}

#[test]
fn a_closed_pipe_ends_the_stream_quietly_and_a_full_disk_does_not() {
    let folder = Folder::new().with("jobs", "{\"tool\": \"bwa\"}\n".repeat(5000));
    let closed = folder.run("allot decide rules.yml --jobs jobs | head -n 1");
    assert_eq!((closed.ends(0).lines().count(), closed.stderr.as_str()), (1, ""));
    folder.run("allot decide rules.yml --jobs jobs > /dev/full").refuses(&["cannot write the output"]);
    folder.run("allot decide rules.yml --tool bwa > /dev/full").refuses(&["cannot write the output"]);
}

#[test]
fn a_file_in_another_form_is_refused_by_name() {
    let folder = Folder::new().with("wide", b"\xff\xfe{\0}\0").with("packed", b"\x1f\x8b\x08");
    folder.run("allot decide rules.yml --jobs wide").refuses(&["UTF-16"]);
    folder.run("allot decide rules.yml --jobs packed").refuses(&["compressed", "zcat"]);
}
