//! `allot simulate`, and the way to it from a cluster's two exports.

use crate::support::{Folder, repository};

fn exports() -> Folder {
    let folder = Folder::new();
    folder
        .run(&format!("rm rules.yml; cp '{}'/docs/samples/simulate/{{sacct.psv,sinfo.txt}} .", repository().display()))
        .ends(0);
    folder
}

#[test]
fn three_commands_lead_from_two_exports_to_a_comparison_of_waits() {
    let folder = exports();
    folder.run("allot init").ends(0);
    let report = folder.run("allot simulate --format json").json();
    assert_eq!(report["simulated"]["timeline"], report["baseline"]["timeline"], "the first rules change nothing");
    assert_eq!(folder.run("allot lint").status, 0);
    assert!(folder.run("allot advise --write").ends(0).contains("The mean wait goes from"));
    let report = folder.run("allot simulate --format json").json();
    assert!(report["simulated"]["mean_wait"].as_f64() < report["baseline"]["mean_wait"].as_f64());
}

#[test]
fn exports_are_told_apart_in_any_order_and_no_file_is_overwritten() {
    let printed = exports().run("allot init --print sacct.psv sinfo.txt");
    assert!(printed.ends(0).contains("nodes: sinfo.txt\nhistory: [sacct.psv]"), "{printed:?}");
    exports().with("rules.yml", "mine").run("allot init sinfo.txt sacct.psv").refuses(&["`rules.yml` is already here"]);
}

#[test]
fn old_and_new_rules_stand_side_by_side() {
    let folder = exports()
        .with("old.yml", "destinations:\n  cluster: {runner: slurm}\n")
        .with("cap.yml", "tools:\n  .*: {max_mem: 16}\n");
    let report = folder
        .run("allot simulate --old old.yml --new old.yml cap.yml --history sacct.psv --nodes sinfo.txt --format json")
        .json();
    assert_eq!([&report["baseline"]["label"], &report["simulated"]["label"]], ["Old rules", "New rules"]);
    assert!(report["simulated"]["killed_for_memory"].as_u64() > Some(0));
}

#[test]
fn what_is_missing_or_misnamed_is_said() {
    let folder = exports().with("peaks.csv", "tool,peak_mem_bytes\nbwa,1000000000\n");
    folder.run("allot simulate --history sacct.psv").refuses(&["no nodes are known", "--nodes"]);
    folder.run("allot simulate --history sacct.psv --nodes sinfo.txt --add cpuu=1").refuses(&["did you mean `cpu`"]);
    folder.run("allot simulate --history peaks.csv --nodes sinfo.txt").refuses(&["no time of submission"]);
}
