//! `--against`, `allot check` and the scripts that run it in CI, all with the real git.

use crate::support::{Folder, RULES, repository};

const COMMIT: &str =
    "git add -A && git -c user.name=a -c user.email=a@example.org -c commit.gpgsign=false commit -qm a";
const SUITE: &str = "version: 1\ntests: [{name: bwa, job: {tool: bwa}, expect: {cores: 4}}]\n";

/// It has one finding from the start, in `old.yml`.
fn site() -> Folder {
    let folder = Folder::new()
        .with("allot.yml", "version: 1\nrules: [rules.yml, old.yml]\ntests: [tests/]\n")
        .with("old.yml", "tools:\n  sort:\n    cores: 1\n    mem: 2\n    gpu: 1\n")
        .with("tests/suite.yml", SUITE);
    folder.run(&format!("git init -q . && {COMMIT}")).ends(0);
    folder
}

#[test]
fn old_findings_do_not_count_wherever_their_lines_go() {
    let folder = site().with("old.yml", "# Moved.\n\ntools:\n  sort:\n    mem: 3\n    cores: 1\n    gpu: 1\n");
    folder.run("allot check").ends(1);
    let ran = folder.run("cd tests && allot check --against HEAD");
    for part in ["no new findings; 1 from before", "1 passed", "mem: 2 -> 3", "passed, with jobs that change"] {
        assert!(ran.ends(0).contains(part), "{part}: {ran:#?}");
    }
    folder.run("allot lint --against HEAD").ends(0);
    assert_eq!(folder.run("git status --short; git stash list").ends(0), " M old.yml\n");
}

#[test]
fn a_new_finding_a_failed_test_and_a_broken_job_each_fail() {
    for (from, to, verdict) in [
        ("cores: 4", "cores: 4\n    gpu: 1", "failed: 1 new finding"),
        ("cores: 4", "cores: 5", "failed: 1 failed test"),
        ("> 100", "> 10", "that break"),
        ("tools:", "tools: [", "the rules do not load"),
    ] {
        let ran = site().with("rules.yml", RULES.replace(from, to)).run("allot check --against HEAD");
        assert!(ran.ends(1).contains(verdict), "{to}: {ran:#?}");
    }
}

#[test]
fn the_old_rules_are_those_that_the_old_site_file_listed() {
    let folder = site().with("allot.yml", "version: 1\nrules: [rules.yml, new/sort.yml]\n");
    let folder = folder.with("new/sort.yml", "tools: {sort: {cores: 1, mem: 6}}");
    assert!(folder.run("rm old.yml; allot diff").ends(1).contains("mem: 2 -> 6"));
}

#[test]
fn a_file_that_git_never_had_is_new_unless_it_is_ignored() {
    let folder = site().with("extra.yml", "tools: {bwa: {mem: 50}}");
    let diff = "allot diff --new rules.yml extra.yml --against HEAD";
    let ran = folder.run(diff);
    assert!(ran.ends(1).contains("-> 50") && ran.stderr.contains("counts as new"), "{ran:#?}");
    let ran = folder.with(".gitignore", "extra.yml").run(diff);
    assert!(ran.ends(0).contains("No change") && ran.stderr.contains("as it is now"), "{ran:#?}");
}

#[test]
fn a_revision_that_cannot_be_had_is_refused() {
    site().run("allot check --against nope").refuses(&["no revision `nope`"]);
    site().run("allot check --against=--help").refuses(&["no revision"]);
    Folder::new()
        .run("GIT_CEILING_DIRECTORIES=$PWD/.. allot lint rules.yml --against HEAD")
        .refuses(&["git repository"]);
}

#[test]
fn the_users_text_stays_text_in_a_comment_and_in_annotations() {
    let folder = site().with("old.yml", "tools:\n  sort:\n    \"<b>@all\\n::error::x\": 1\n");
    let annotations = folder.run("allot check --against HEAD --format github");
    assert!(annotations.ends(1).starts_with("::warning file=old.yml,line=3"), "{annotations:#?}");
    let comment = folder.run("allot check --against HEAD --format markdown");
    assert!(comment.ends(1).contains("`` unknown key '<b>@all"), "{comment:#?}");
    assert!([annotations, comment].iter().all(|ran| !ran.stdout.contains("\n::error::x")));
}

/// A change with a mistake in it, in `clone`, which has only that commit. `$base` is the one before.
fn with_shallow_clone(script: &str) -> (Folder, crate::support::Ran) {
    let folder = site().with("rules.yml", RULES.replace("cores: 4", "cores: 4\n    gpu: 1"));
    let clone =
        format!("base=$(git rev-parse HEAD) && {COMMIT} && git clone -q --depth 1 file://$PWD clone && cd clone");
    let ran = folder.run(&format!("{clone} && hosts='{}/wasi-cli/hosts' && {script}", repository().display()));
    (folder, ran)
}

#[test]
fn the_action_annotates_sums_up_and_comments() {
    let (folder, ran) = with_shallow_clone(
        r#"gh() { echo "$@" > ../gh; }; export -f gh
        export RUNNER_TEMP=$PWD/.. GITHUB_STEP_SUMMARY=../summary ALLOT_SITE=allot.yml ALLOT_AGAINST=$base ALLOT_COMMENT_ON=12
        "$hosts/github/install.sh" && "$hosts/github/check.sh""#,
    );
    assert!(ran.ends(1).starts_with("::warning file=rules.yml,line=4,"), "{ran:#?}");
    assert!(folder.read("summary").starts_with("## allot check failed: 1 new finding\n"));
    assert!(folder.read("gh").starts_with("pr comment 12 --edit-last"));
}

#[test]
fn the_gitlab_example_runs_as_written() {
    let example = std::fs::read_to_string(repository().join("wasi-cli/hosts/gitlab/gitlab-ci.yml")).unwrap();
    let job = &serde_yaml::from_str::<serde_json::Value>(&example).unwrap()["allot-check"];
    let lines = ["before_script", "script"].iter().flat_map(|key| job[key].as_array().unwrap());
    let script = lines.map(|line| line.as_str().unwrap()).collect::<Vec<_>>().join("\n");
    let (folder, ran) = with_shallow_clone(&format!(
        "git fetch -q --unshallow; set -e; CI_MERGE_REQUEST_DIFF_BASE_SHA=$base\n{script}"
    ));
    assert!(ran.ends(1).ends_with("check failed: 1 new finding\n"), "{ran:#?}");
    assert!(folder.read("clone/allot-check.md").contains("unknown-key"));
}
