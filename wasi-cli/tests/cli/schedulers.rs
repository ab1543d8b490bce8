//! The schedulers' formats and `inventory`. tests/schedulers has real programs judge the output.

use crate::support::Folder;

const TOOLS: &str = "\
tools:
  trainer: {gpus: 1, accelerator: {min_mem: 20}}
destinations:
  cluster: {runner: slurm}
";
const LISTING: &str = "NODELIST|CPUS|MEMORY|GRES\nn1|8|8192|gpu:t4:1\nn2|8|8192|gpu:l4:1\n";

fn folder() -> Folder {
    Folder::new().with("rules.yml", TOOLS).with("sinfo.txt", LISTING)
}

#[test]
fn what_a_scheduler_cannot_express_is_refused_unless_lossy() {
    let refused = folder().run("allot decide rules.yml --tool trainer --format slurm");
    assert_eq!(refused.ends(1), "");
    assert!(refused.stderr.contains("at least 20 GiB") && refused.stderr.contains("--lossy"), "{refused:?}");
    let lossy = folder().run("allot decide rules.yml --tool trainer --format slurm --lossy");
    assert_eq!(lossy.ends(0), "#SBATCH --job-name=trainer\n#SBATCH --gres=gpu:1\n");
    assert!(lossy.stderr.starts_with("warning: left out: the job needs 1 GPU with at least 20 GiB"), "{lossy:?}");
}

#[test]
fn a_target_that_can_express_it_has_nothing_to_warn_of() {
    let ran = folder().run("allot decide rules.yml --tool trainer --format htcondor");
    assert!(ran.ends(0).ends_with("require_gpus = GlobalMemoryMb >= 20480\n"));
    assert_eq!(ran.stderr, "");
}

#[test]
fn an_inventory_turns_the_need_into_a_type() {
    let folder = folder();
    folder.run("allot inventory - --destination cluster < sinfo.txt > nodes.yml").ends(0);
    let decide = "allot decide rules.yml nodes.yml --tool trainer --format slurm";
    assert!(folder.run(&format!("{decide} --slurm-gpus gpus")).ends(0).ends_with("#SBATCH --gpus=l4:1\n"));
    let unplaced = folder.run(&format!("{decide} --request accelerator.min_compute=9"));
    assert_eq!(unplaced.ends(1), "");
    assert!(unplaced.stderr.contains("has compute capability 8.9, under the 9.0 needed"), "{unplaced:?}");
}

#[test]
fn explain_shows_each_need_and_each_node_type() {
    let folder = folder();
    folder.run("allot inventory sinfo.txt --destination cluster > nodes.yml").ends(0);
    let explained = folder.run("allot explain rules.yml nodes.yml --tool trainer | tr -s ' '");
    let text = explained.ends(0);
    assert!(text.contains("accelerator.min_mem 20 rules.yml:2\n"), "{text}");
    assert!(text.contains("no cluster `n1` has 1 x T4, which has 16 GiB, under the 20 needed\n"), "{text}");
    assert!(text.contains("fits cluster `n2` holds 1 job a node, limited by gpus\n"), "{text}");
}

#[test]
fn diff_sees_a_changed_need() {
    let folder = folder().with("new.yml", TOOLS.replace("20", "40"));
    let changes = &folder.run("allot diff --old rules.yml --new new.yml --format json").json()["changes"];
    assert_eq!(changes[0]["job"]["tool"], "trainer");
    assert_eq!([&changes[0]["old"]["accelerator"]["min_mem"], &changes[0]["new"]["accelerator"]["min_mem"]], [20, 40]);
}

#[test]
fn bad_usage_and_bad_listings_are_refused() {
    let folder = folder().with("cut.txt", "NODELIST|CPUS|MEMORY|GRES\nn1|8\n");
    folder.run("allot inventory cut.txt").refuses(&["cut.txt:2:1", "this row has 2 fields"]);
    folder.run("allot decide rules.yml --tool trainer --lossy").refuses(&["need a scheduler's format"]);
    folder.run("allot decide rules.yml --tool trainer --format nextflow --executor slurn").refuses(&["'slurm'"]);
}
