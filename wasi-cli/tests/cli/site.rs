//! The site file.

use crate::support::{Folder, RULES};

const SITE: &str = "\
version: 1
rules: [tpv/defaults.yml.j2, rules.yml]
vars: [vars.yml]
answers: {busy: 7}
tools: [tools/]
tests: [tests/]
jobs: [jobs.jsonl]
history: [history.csv]
nodes: sinfo.txt
";
const DEFAULTS: &str = "\
tools:
  sort:
    cores: {{ slots }}
    mem: |
      busy = app.model.count()
      busy
";

fn site() -> Folder {
    let history =
        "tool,requested_mem_bytes,peak_mem_bytes,runtime_seconds\n".to_owned() + &"bwa,64G,2G,3600\n".repeat(80);
    Folder::new()
        .with("allot.yml", SITE)
        .with("tpv/defaults.yml.j2", DEFAULTS)
        .with("vars.yml", "slots: 3")
        .with("tools/sort.xml", r#"<tool id="sort" version="2"><inputs/></tool>"#)
        .with("tests/a.yml", "version: 1\ntests: [{name: sort, job: {tool: sort}, expect: {cores: 3, mem: 7}}]")
        .with("jobs.jsonl", r#"{"tool": "bwa"}"#)
        .with("history.csv", history)
        .with("sinfo.txt", "NODELIST|PARTITION|CPUS|MEMORY|GRES\nn1|all|16|64000|(null)\n")
}

#[test]
fn every_command_works_bare_from_a_folder_below() {
    let folder = site();
    for (command, part) in [
        ("decide --tool sort", "local: 3 cores, 7 GiB"),
        ("decide --tool sort --answer busy=9", "9 GiB"),
        ("explain --tool sort", " defaults.yml.j2:3"),
        ("lint", ""),
        ("test", "1 passed"),
        ("test ../tests/a.yml", "1 passed"),
        ("check", "check passed"),
        ("fmt --check", ""),
        ("dump", "cores: 3"),
        ("tools", "sort  2"),
        ("query --where 'mem == 7'", "sort"),
        ("inventory", "cores: 16"),
        ("advise", "bwa"),
        (r#"serve <<< '{"do": "decide", "job": {"tool": "sort"}}'"#, r#""mem":7"#),
    ] {
        let ran = folder.run(&format!("cd tpv && allot {command}"));
        assert!(ran.ends(0).contains(part), "{command}: {ran:#?}");
    }
}

#[test]
fn rules_on_the_command_line_mean_that_none_is_looked_for() {
    let folder = site().with("allot.yml", "version: 99");
    folder.run("allot decide rules.yml --tool bwa").ends(0);
    folder.run("allot decide --tool bwa").refuses(&["allot.yml:1", "version 1"]);
    let named = folder.with("other.yml", SITE).run("cd tests && allot decide --site ../other.yml --tool sort");
    assert!(named.ends(0).contains("3 cores"));
}

#[test]
fn rules_that_happen_to_have_its_name_are_passed_over() {
    let ran = site().with("allot.yml", RULES).run("allot advise --history history.csv");
    assert!(ran.ends(0).contains("bwa") && ran.stderr.contains("no site file"), "{ran:#?}");
}

#[test]
fn a_fault_is_refused_with_its_line() {
    for (text, parts) in [
        ("version: 1\nrules: [rules.yml]\ntool: [x]", &["allot.yml:3", "did you mean `tools`"][..]),
        ("version: 1\nrules:\n  - rule.yml", &["allot.yml:3", "did you mean `rules.yml`"]),
        ("version: 1\nrules: [rules.yml]\ntools: [gone]", &["allot.yml:3", "`gone`"]),
        ("version: 1\nrules: [rules.yml]\nlint: {ignore: [zero-bond]}", &["did you mean `zero-bound`"]),
        ("rules: [rules.yml]", &["no `version`"]),
    ] {
        Folder::new().with("allot.yml", text).run("allot lint").refuses(parts);
    }
}

#[test]
fn a_file_as_windows_saves_it_is_the_same() {
    let folder = site().with("allot.yml", format!("\u{feff}{}", SITE.replace('\n', "\r\n")));
    assert!(folder.run("allot decide --tool sort").ends(0).contains("3 cores, 7 GiB"));
}

#[test]
fn its_lint_settings_hold() {
    let folder = Folder::new().with("rules.yml", "destinations: {cpu: {runner: slurm, max_gpus: 0}}");
    let folder = folder.with("allot.yml", "version: 1\nrules: [rules.yml]\n");
    folder.run("allot lint").ends(1);
    folder.run("echo 'lint: {ignore: [zero-bound]}' >> allot.yml; allot lint && allot check").ends(0);
}

#[test]
fn a_local_copy_stands_for_its_url_and_is_never_rewritten() {
    let site = "version: 1\nrules: [{url: 'https://example.invalid/db.yml', copy: db.yml}, rules.yml]";
    let shared = "tools:\n    sort:\n        cores: 5\n";
    let folder = Folder::new().with("allot.yml", site).with("db.yml", shared);
    assert!(folder.run("allot fmt --write && allot decide --tool sort").ends(0).contains("5 cores"));
    assert_eq!(folder.read("db.yml"), shared);
}

#[test]
fn contains_and_matches_hold_and_outlive_an_update() {
    let rules = "tools: {a: {cores: 2, params: {line: '--cpus={cores} --fast'}}}\ndestinations: {d: {runner: local}}";
    let suite =
        |expect: &str| format!("version: 1\nrules: [rules.yml]\ntests:\n  - job: {{tool: a}}\n    expect: {expect}\n");
    let run = |expect: &str, flags: &str| {
        let folder = Folder::new().with("rules.yml", rules).with("suite.yml", suite(expect));
        (folder.run(&format!("allot test suite.yml {flags}")).status, folder.read("suite.yml"))
    };
    for (expect, status) in [
        ("{params: {line: {contains: --fast}}, candidates: {contains: d}}", 0),
        (r"{params: {line: {matches: 'cpus=\d '}}}", 0),
        ("{params: {line: {contains: [--fast, --slow]}}}", 1),
        ("{destination: {matches: '^e'}}", 1),
        ("{destination: {matches: '('}}", 2),
        ("{destination: {contains: ''}}", 2),
    ] {
        assert_eq!(run(expect, "").0, status, "{expect}");
    }
    let kept = |cores, part| format!("{{cores: {cores}, params: {{line: {{contains: {part}}}}}}}");
    assert_eq!(run(&kept(9, "--fast"), "--update"), (0, suite(&kept(2, "--fast"))));
    assert_eq!(run(&kept(9, "--slow"), "--update"), (1, suite(&kept(2, "--slow"))));
}

#[test]
fn a_site_that_is_found_for_one_suite_lends_nothing_to_the_next() {
    let folder = Folder::new()
        .with("allot.yml", "version: 1\nrules: [rules.yml]\nanswers: {busy: true}\n")
        .with("own.yml", "tools:\n  bwa:\n    cores: |\n      busy = False\n      1 if busy else 2\ndestinations:\n  local: {runner: local}\n")
        .with("a.yml", "version: 1\ntests:\n  - {name: a, job: {tool: bwa}, expect: {cores: 4}}\n")
        .with("b.yml", "version: 1\nrules: [own.yml]\ntests:\n  - {name: b, job: {tool: bwa}, expect: {cores: 2}}\n");
    folder.run("allot test a.yml b.yml").ends(0);
}
