//! What WASI lacks: threads, a network, permissions and signals.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use crate::rewriting::STALE_SUITE;
use crate::stream::DRAWING_RULES;
use crate::support::{Folder, RULES};

const DIRECT: &str = "env -u http_proxy -u HTTP_PROXY -u https_proxy -u HTTPS_PROXY -u all_proxy -u ALL_PROXY";

#[test]
fn threads_change_neither_the_order_nor_the_draws() {
    let jobs: String = (1..=3000).map(|id| format!("{{\"id\": {id}, \"tool\": \"a\"}}{:1100}\n", "")).collect();
    let folder = Folder::new().with("rules.yml", DRAWING_RULES).with("jobs", jobs);
    let decide =
        |threads| folder.run(&format!("allot decide rules.yml --jobs jobs --seed 1 --threads {threads}")).json_lines();
    let shared = decide(3);
    assert!(shared.iter().map(|decision| decision["cores"].as_i64().unwrap()).eq(1..=3000));
    assert_eq!(shared, decide(1));
    assert_eq!(folder.run("allot decide rules.yml --jobs jobs --threads 3 | head -n 1").ends(0).lines().count(), 1);
}

#[test]
fn rules_come_from_a_url_or_fail_in_time() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    let serving = std::thread::spawn(move || {
        for status in ["200 OK", "404 Not Found"] {
            let (mut client, _) = server.accept().unwrap();
            BufReader::new(&client).lines().find(|line| line.as_ref().unwrap().is_empty());
            write!(client, "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n{RULES}", RULES.len()).unwrap();
        }
        // From here on it listens and never answers.
        server
    });
    let decide = |flags| Folder::new().run(&format!("{DIRECT} allot decide http://{address}/a.yml --tool bwa {flags}"));
    assert_eq!(decide("--format json").json()["cores"], 4);
    decide("").refuses(&["/a.yml", "404"]);
    let _silent = serving.join().unwrap();
    decide("--url-timeout 200ms").refuses(&["no answer in 0.2 s"]);
}

#[test]
fn an_https_url_is_asked_for_over_tls() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    let serving = std::thread::spawn(move || {
        let mut record_type = [0];
        server.accept().unwrap().0.read_exact(&mut record_type).unwrap();
        record_type
    });
    Folder::new().run(&format!("{DIRECT} allot decide https://{address}/a.yml --tool bwa")).refuses(&["cannot fetch"]);
    const HANDSHAKE: u8 = 22;
    assert_eq!(serving.join().unwrap(), [HANDSHAKE]);
}

#[test]
fn a_rewritten_file_keeps_its_permissions() {
    let folder = Folder::new().with("site.yml", "tools:   {}\n");
    assert_eq!(
        folder.run("chmod 640 site.yml && allot fmt -w site.yml && ls -l site.yml | cut -c 1-10").ends(0),
        "-rw-r-----\n"
    );
}

/// A limit on the size of files stops a write part of the way. Its signal kills the command there, and with the signal
/// ignored, the write fails as on a full disk.
#[test]
fn a_full_disk_or_a_kill_leaves_the_file_whole() {
    let long = |text: &str| format!("{text}{}", "# padding\n".repeat(500));
    let history = format!("tool,peak_mem_bytes,runtime_seconds\n{}", "bwa,2000000000,600\n".repeat(200));
    let folder_with = |text: &str| Folder::new().with("file.yml", text).with("history.csv", &history);
    let cases = [
        ("advise --write file.yml --history history.csv", long("tools:\n  bwa:\n    mem: 64\ndestinations: {a: {}}\n")),
        ("lint --fix file.yml", long("tools:\n  bwa:\n    core: 4\n")),
        ("fmt --write file.yml", long("tools:   {}\n")),
        ("test --update file.yml", long(STALE_SUITE)),
    ];
    for (arguments, before) in cases {
        let folder = folder_with(&before);
        folder
            .run(&format!("trap '' XFSZ; ulimit -f 1; allot {arguments} > /dev/null"))
            .refuses(&["the file is as it was"]);
        assert!(!folder.run("ls -A").ends(0).contains(".tmp"), "{arguments}");
        let killed = folder.run(&format!("ulimit -c 0 -f 1; allot {arguments}; kill -l $?"));
        assert!(killed.stdout.ends_with("XFSZ\n"), "{killed:?}");
        assert_eq!(folder.read("file.yml"), before, "{arguments}");

        // With nobody reading its output, it still writes all of the file.
        folder.run(&format!("exec 3> >(:); wait $!; allot {arguments} >&3 2>&3"));
        let undisturbed = folder_with(&before);
        undisturbed.run(&format!("allot {arguments}"));
        assert_ne!(folder.read("file.yml"), before, "{arguments}");
        assert_eq!(folder.read("file.yml"), undisturbed.read("file.yml"), "{arguments}");
    }
}

#[test]
fn a_read_only_file_is_not_replaced_even_by_root_and_then_neither_are_the_others() {
    let cases = [
        ("lint --fix", "tools:\n  bwa:\n    core: 4\n"),
        ("fmt --write", "tools:   {}\n"),
        ("test --update", STALE_SUITE),
    ];
    for (command, before) in cases {
        let folder = Folder::new().with("open.yml", before).with("locked.yml", before);
        folder.run("chmod 444 locked.yml && ln -s locked.yml link.yml").ends(0);
        for name in ["locked.yml", "link.yml"] {
            folder.run(&format!("allot {command} open.yml {name}")).refuses(&[name, "read-only", "as they were"]);
            assert_eq!([folder.read("open.yml"), folder.read("locked.yml")], [before; 2]);
        }
        assert!(!folder.run("ls -A").ends(0).contains(".tmp"), "{command}");
    }
}

#[test]
fn a_sites_url_is_kept_and_serves_offline_with_a_warning() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let site = format!("version: 1\nrules: ['http://{}/a.yml']", server.local_addr().unwrap());
    let serving = std::thread::spawn(move || {
        for status in ["200 OK", "503 Down", "503 Down"] {
            let (mut client, _) = server.accept().unwrap();
            BufReader::new(&client).lines().find(|line| line.as_ref().unwrap().is_empty());
            write!(client, "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n{RULES}", RULES.len()).unwrap();
        }
    });
    let folder = Folder::new().with("allot.yml", site);
    let decide = |flags| folder.run(&format!("XDG_CACHE_HOME=$PWD/cache {DIRECT} allot decide --tool bwa {flags}"));
    for ran in [decide(""), decide("")] {
        assert!(ran.ends(0).contains("4 cores") && ran.stderr.is_empty(), "{ran:#?}");
    }
    folder.run("touch -d '3 hours ago' cache/allot/urls/*").ends(0);
    let stale = decide("");
    assert!(stale.ends(0).contains("4 cores") && stale.stderr.contains("fetched 3h ago"), "{stale:#?}");
    decide("--refresh").refuses(&["allot.yml:2", "503", "`copy:`"]);
    serving.join().unwrap();
}
