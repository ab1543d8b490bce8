//! Pasted command lines and batch scripts.

use allot_core::render::{Settings, Target};
use allot_core::slurm::job_from_sbatch;
use allot_core::{Job, Options, RuleSet, SourceFile};
use serde_json::{Value, json};

fn document(text: &str) -> Value {
    let job = job_from_sbatch(text).unwrap().job;
    assert_eq!(Job::from_data(&job).unwrap().to_data(), job);
    serde_json::to_value(job).unwrap()
}

fn warnings(text: &str) -> Vec<String> {
    job_from_sbatch(text).unwrap().warnings.into_iter().map(|warning| warning.message).collect()
}

#[test]
fn amounts_are_counted_as_slurm_counts_them() {
    let keys = ["nodes", "tasks", "cores", "mem", "gpus", "total_cores", "total_mem", "total_gpus"];
    for (options, expected) in [
        ("", json!([1, 1, null, null, null, 1, null, 0])),
        ("-c4 --mem 16G --gres=gpu:2,nvme:1", json!([1, 1, 4, 16, 2, 4, 16, 2])),
        ("-N2 -n 8 -c 2 --mem-per-cpu=512", json!([2, 8, 2, 4, null, 16, 8, 0])),
        ("-N2 --gpus=3 --mem-per-gpu=4gb", json!([2, 2, null, 8, 2, 2, 12, 3])),
        ("-n8 --ntasks-per-node=4 --gpus-per-task=1", json!([2, 8, null, null, 4, 8, null, 8])),
        ("--gpus=a100:4 --gpus-per-node=a100:2 --cpus-per-gpu=3", json!([2, 2, 6, null, 2, 12, null, 4])),
        ("-n4 --ntasks-per-gpu=2", json!([1, 4, null, null, 2, 4, null, 2])),
        ("--mincpus=24", json!([1, 1, 24, null, null, 24, null, 0])),
        ("-w n[01-03] --mem=1G", json!([3, 3, null, 1, null, 3, 3, 0])),
        ("-n2 --tres-per-task=cpu=3,gres/gpu:t4=1", json!([1, 2, 3, null, 2, 6, null, 2])),
    ] {
        let request = &document(&format!("sbatch {options} job.sh"))["request"];
        assert_eq!(json!(keys.map(|key| &request[key])), expected, "{options}");
    }
}

#[test]
fn a_script_reads_alike_however_it_was_saved() {
    let script =
        "#!/bin/bash\n\n#SBATCH -J 'my run' -A Physics # who pays\n#SBATCH --time=1-12\n#SBATCH --part gpu\nrun\n";
    let job = document(script);
    assert_eq!((&job["tool"], &job["user"]["roles"]), (&json!("my run"), &json!(["physics"])));
    assert_eq!((&job["request"]["walltime"], &job["request"]["partition"]), (&json!(129_600), &json!("gpu")));
    assert_eq!(document(&format!("\u{feff}\n{}", script.replace('\n', "\r\n"))), job);
    assert_eq!(document(&format!("$ sbatch \\\n  -t 30 job.sh\n{script}"))["request"]["walltime"], 1800);
}

#[test]
fn whatever_is_left_out_is_named() {
    let script = "#SBATCH -o out.txt --requeue -c 2\n #SBATCH -n 2\n#SBATCH --mem=0\nrun\n#SBATCH -N 3\n";
    let found = warnings(script);
    let starts =
        ["line 1: `-o`", "line 1: `--requeue`", "line 2: `#SBATCH -n 2`", "line 5: `#SBATCH -N 3`", "`--mem=0`"];
    assert!(
        found.len() == starts.len() && found.iter().zip(starts).all(|(it, start)| it.starts_with(start)),
        "{found:?}"
    );
    assert_eq!(document(script)["request"]["total_cores"], 2);
    let job = document("srun -lc2 --pty /bin/bash -c 9");
    assert_eq!(
        (&job["tool"], &job["request"]["cores"], &job["params"]["batch"]),
        (&json!("bash"), &json!(2), &json!(false))
    );
}

#[test]
fn what_slurm_refuses_is_an_error() {
    for (text, part) in [
        ("sbatch --mem=1.5G", "line 1: `--mem` takes a whole number of MiB"),
        ("#!/bin/sh\n#SBATCH -t 2h", "line 2: `-t` takes minutes"),
        ("sbatch -c", "`-c` needs a value"),
        ("sbatch -J 'a", "a quote is not closed"),
        ("#SBATCH -J my run", "`run` is not an option"),
        ("qsub job.sh", "expected a command line"),
    ] {
        assert!(job_from_sbatch(text).is_err_and(|error| error.contains(part)), "{text}");
    }
}

#[test]
fn rules_read_counts_totals_and_groups() {
    let rules = "tools:\n  t:\n    params:\n      seen: '{job.request.nodes} {job.request.total_cores} \
        {job.request.total_mem} {job.request.total_gpus} {job.request.account} {user.groups}'\n\
        destinations: {d: {runner: slurm}}";
    let rules = RuleSet::load(vec![SourceFile::new("rules.yml", rules)]).unwrap();
    let job = r#"{"tool": "t", "user": {"email": "ann", "groups": ["lab"]},
        "request": {"cores": 2, "tasks": 8, "nodes": 2, "mem": "512M", "account": "physics", "exclusive": true}}"#;
    let decision = rules.decide(&Job::from_json(job).unwrap().into(), &Options::default());
    let placement = decision.placement().unwrap();
    assert_eq!(placement.params.get("seen").unwrap().as_str(), Some("2 16 1 None physics ['lab']"));
    assert_eq!(placement.allotment.exclusive, Some(true));
    assert!(Job::from_json(r#"{"tool": "t", "request": {"nodes": 0}}"#).is_err());
}

#[test]
fn a_pasted_job_is_written_back_whole() {
    let rules = RuleSet::load(vec![SourceFile::new("rules.yml", "destinations: {d: {max_cores: 2}}")]).unwrap();
    let job = Job::from_data(&job_from_sbatch("sbatch -J x -A lab -p big -N2 -n8 -c4").unwrap().job).unwrap().into();
    let decision = rules.decide(&job, &Options::default());
    let render = |target| decision.placement().unwrap().render(&job, target, &Settings::default());
    assert_eq!(
        render(Target::Slurm).unwrap().text.replace("\n#SBATCH", ""),
        "#SBATCH --job-name=x --partition=big --cpus-per-task=2 --nodes=2 --ntasks=8 --account=lab\n"
    );
    assert!(render(Target::Htcondor).is_err());
}
