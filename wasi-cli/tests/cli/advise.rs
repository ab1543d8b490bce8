//! `allot advise`.

use crate::support::Folder;

const SITE: &str = "\u{feff}tools:\r\n  sort$:\r\n    mem: 32  # a guess\r\n  bwa$:\r\n    mem: 8 * 4\r\ndestinations:\r\n  local: {runner: local}\r\n";

fn folder() -> Folder {
    let jobs = "sort,1073741824,17179869184,3600\nbwa,4294967296,17179869184,3600\n".repeat(10);
    let history = format!("tool,peak_mem_bytes,requested_mem_bytes,runtime_seconds\n{jobs}sort,,,\n");
    Folder::new().with("jobs.csv", history).with("site.yml", SITE)
}

#[test]
fn the_rule_file_goes_to_stdout_and_what_was_set_aside_to_stderr() {
    let ran = folder().run(
        "gzip < jobs.csv | allot advise --history - --floor 512M --format rules > advice.yml \
         && allot decide site.yml advice.yml --tool sort --format json",
    );
    assert_eq!(ran.json()["mem"], 1.05);
    assert_eq!(ran.stderr, "warning: <stdin>: 1 row set aside: no peak memory was recorded (at line 22)\n");
}

#[test]
fn several_files_make_one_history_and_rules_give_the_baseline() {
    let report = folder()
        .run("gzip -k jobs.csv && allot advise site.yml --history jobs.csv jobs.csv.gz --later jobs.csv --format json")
        .json();
    let first = &report["tools"][0];
    assert_eq!(
        (&first["tool"], &first["jobs"], &first["mem_now"], &first["mem"]),
        (&"sort".into(), &20.into(), &32.0.into(), &2.5.into())
    );
    assert_eq!((&report["backtest"]["jobs"], &report["later"]["tools"][0]["in_use"]), (&12.into(), &false.into()));
}

#[test]
fn write_changes_numbers_in_place_and_expressions_only_when_asked() {
    let folder = folder();
    let ran = folder.run("allot advise site.yml --history jobs.csv --write");
    assert!(
        ran.ends(0).contains("Backtest") && ran.stderr.contains("not written for bwa: its `mem` at site.yml:5"),
        "{ran:#?}"
    );
    let cut = "mem: 2.5  # a guess  # allot: raw 1.05 from 10 jobs; was 32; LARGE CUT (13x)";
    assert_eq!(folder.read("site.yml"), SITE.replace("mem: 32  # a guess", cut));
    folder.run("allot advise site.yml --history jobs.csv --write --replace-expressions").ends(0);
    assert!(folder.read("site.yml").contains("    mem: 4.2  # allot: "));
}

#[test]
fn a_template_is_never_written_to() {
    let folder =
        folder().with("site.yml.j2", "tools:\n  sort: {mem: {{ 4 * 8 }} }\ndestinations:\n  local: {runner: local}\n");
    let before = folder.read("site.yml.j2");
    assert!(
        folder.run("allot advise site.yml.j2 --history jobs.csv --write").stderr.ends_with("no file was changed\n")
    );
    assert_eq!(folder.read("site.yml.j2"), before);
}

#[test]
fn bad_usage_says_how_to_go_on() {
    let folder = folder().with("unnamed.psv", "JobID|ReqMem|MaxRSS\n1|4G|\n1.batch||1G\n");
    folder.run("allot advise --history job.csv").refuses(&["did you mean `jobs.csv`?"]);
    folder.run("allot advise --history jobs.csv site.yml").refuses(&["rule files go before `--history`"]);
    folder.run("allot advise --history jobs.csv jobs.csv").refuses(&["named twice"]);
    folder.run("allot advise --history jobs.csv --write").refuses(&["no rule files"]);
    folder.run("allot advise --history jobs.csv --max-step 0.5").refuses(&["at least 1.1"]);
    folder.run("allot advise --history unnamed.psv").refuses(&["unnamed.psv:1:1", "lacks `JobName`", "--unnamed TOOL"]);
    assert_eq!(
        folder.run("allot advise --history unnamed.psv --unnamed x --format json").json()["tools"][0]["largest_peak"],
        1.0
    );
}
