//! One job, from flags or a file.

use crate::support::Folder;

#[test]
fn the_status_says_whether_the_job_was_placed() {
    let folder = Folder::new();
    let placed = folder.run("allot decide rules.yml --tool bwa --input 1.5GiB");
    assert_eq!(placed.ends(0), "local: 4 cores, 9.5 GiB\n  runner      local\n  candidates  local\n");
    assert_eq!(folder.run("allot decide rules.yml --tool bwa --input 1T").ends(1), "refused: Too large\n");
}

#[test]
fn every_way_to_give_a_job_agrees() {
    let folder = Folder::new()
        .with("job.yml", "tool: bwa\r\ninputs:\r\n  - size: 2 GiB\r\n")
        .with("job.json", r#"{"tool": {"id": "bwa"}, "inputs": [{"size": 1073741824}]}"#);
    for job in ["--job job.yml", "--job - < job.yml", "--job job.json --input 1G", "--tool bwa --input-size 2"] {
        assert_eq!(folder.run(&format!("allot decide rules.yml --format json {job}")).json()["mem"], 10.0, "{job}");
    }
    assert!(folder.run("allot decide rules.yml --job job.yml --format yaml").ends(0).starts_with("status: ok\n"));
}

#[test]
fn tpvs_dry_run_flags_reach_the_rules() {
    let rules = "tools: {.*: {params: {seen: \"{tool.id} {user.email} {[r.name for r in user.all_roles()]} {job.state} \
        {[t.user_tname for t in job.history.tags]}\"}}}\ndestinations: {local: {runner: local}}";
    let folder = Folder::new().with("rules.yml", rules).with("job_conf.yml", "{}");
    let flags = "--job-conf job_conf.yml --user a@b --roles x y --history-tags t u --job-state resubmitted";
    let seen = &folder.run(&format!("allot dry-run {flags} --format json rules.yml")).json()["params"]["seen"];
    assert_eq!(seen, "_default_ a@b ['a@b', 'x', 'y'] resubmitted ['t', 'u']");
}

#[test]
fn a_bad_job_is_refused_with_its_place() {
    let folder = Folder::new().with("job.yml", "tool: bwa\ninputs:\n  - sise: 1G\n");
    folder.run("allot decide rules.yml --job job.yml").refuses(&["job.yml:3:5", "^^^^", "did you mean `size`?"]);
    folder.run("allot decide rules.yml --tool bwa --input lots").refuses(&["`lots` is not a size"]);
    folder.run("allot decide rules.yml --tool bwa --request core=1").refuses(&["did you mean `cores`?"]);
    folder.run("allot decide rules.yml").refuses(&["no job was given"]);
    folder.run("allot decide rules.yml --tool bwa --jobs -").refuses(&["cannot be used with"]);
}

#[test]
fn completions_are_a_script_that_the_shell_takes() {
    let completed = Folder::new().run("source <(allot completions bash) && complete -p allot");
    assert!(completed.ends(0).contains("-F _allot"));
}
