"""What the plug-in makes of single requests and updates. Run under `WIDE=1 tests/schedulers/with-slurm.sh`."""

import json
import os
import shlex
import stat

import pytest
from slurm_bed import AS_USER, controller_log, inventory, outcome, run, shown, use_rules

OPEN = "destinations: {cluster: {runner: slurm}}"
CLAMPS = "destinations: {cluster: {runner: slurm, max_cores: 4, max_mem: 8, max_gpus: 1, max_walltime: 4h}}"


def failing(condition):
    return f"tools: {{.*: {{rules: [{{if: {json.dumps(condition)}, fail: not allowed}}]}}}}"


def submit(options, **how):
    return run("sbatch", "--parsable", "--hold", *shlex.split(options), "--wrap", "true", **how)


def queued(options, **how):
    submitted = submit(options, **how)
    assert submitted.returncode == 0, submitted.stderr
    return shown(submitted.stdout.strip())


def has(job, expected):
    assert {key: job.get(key) for key in expected} == expected


@pytest.mark.parametrize(
    "options, expected",
    [
        ("-c 16 --mem-per-cpu=1G", {"CPUs/Task": "4", "NumCPUs": "4", "MinMemoryCPU": "2G"}),
        ("--gpus=t4:2 --mem-per-gpu=6G", {"TresPerJob": "gres:gpu:t4:1", "MemPerTres": "gres:gpu:8192"}),
        ("--gres=gpu:1 --cpus-per-gpu=16", {"CpusPerTres": "gres:gpu:4"}),
        ("--mincpus=24", {"MinCPUsNode": "4", "CPUs/Task": "1"}),
        ("--mem=0 -t 0", {"MinMemoryNode": "8G", "TimeLimit": "04:00:00"}),
        ("-t 600 --time-min=500", {"TimeLimit": "04:00:00", "TimeMin": "04:00:00"}),
        # Slurm's own defaults are held to the rules, and stay where they are within them.
        ("-n 16", {"MinMemoryCPU": "512M", "TimeLimit": "04:00:00"}),
        ("-p wide", {"MinMemoryCPU": "1G", "TimeLimit": "03:00:00", "Partition": "wide"}),
        ("-p lavish --gpus=1", {"CpusPerTres": "gres:gpu:4", "MemPerTres": "gres:gpu:8192"}),
        ("-p wide,lavish", {"MinMemoryNode": "8G"}),
        ("-p threads --mem-per-cpu=8G", {"MinMemoryCPU": "4G"}),
        # An even spread is within the limits, so it is only made sure of.
        ("-p wide -N2 -n8 --mem-per-cpu=2G", {"MinMemoryCPU": "2G", "NtasksPerN:B:S:C": "4:0:*:*"}),
    ],
)
def test_a_cut_is_made_in_the_submitters_own_options(options, expected):
    use_rules(CLAMPS)
    has(queued(options), expected)


@pytest.mark.parametrize(
    "line, advice",
    [
        ("sbatch --exclusive", "use --cpus-per-task=4 and --gres=gpu:1 in its place"),
        ("sbatch -n2 --gpus-per-task=1", "--ntasks-per-node=1"),
        ("sbatch -n2 --ntasks-per-gpu=1", "ask for 1 task for each node"),
        ("sbatch --gres=gpu:a100:1,gpu:t4:1", "use --gres=gpu:TYPE:1"),
        ("sbatch -p thrifty --mem=8G", "use --mem-per-cpu=1500M"),
        ("sbatch -p thrifty -c 3 --mem-per-cpu=1600M", "use --mem-per-cpu=1500M"),
        ("srun -c 16 -t 5 --mem=1G", "use --cpus-per-task=4"),
        ("salloc --gpus=2 -t 5", "use --gpus=1"),
        ("sbatch -p wide -t 5 -c 1 : -p wide -t 5 --gpus=2", "a heterogeneous job cannot be cut down"),
    ],
)
def test_what_cannot_be_cut_safely_is_refused_with_advice(line, advice):
    use_rules(CLAMPS)
    ran = outcome(line)
    assert ran.is_refused and advice in ran.said


@pytest.mark.parametrize("options", ["--gpus=1", "--gpus-per-node=t4:2", "--gres=gpu:1"])
def test_steps_start_in_a_job_whose_gpus_were_taken(options):
    use_rules(OPEN, "tools: {.*: {gpus: 0}}")
    ran = outcome(f"sbatch {options}")
    assert ran.report and ran.total("gpus") == 0, ran.said


@pytest.mark.parametrize(
    "line",
    [
        "sbatch -p wide --gpus-per-socket=2 --sockets-per-node=1 --mincpus=12",
        "sbatch -p wide -N 2 --gpus-per-socket=1 --sockets-per-node=1 -c 2",
        "srun -p wide -N 2 --gpus-per-socket=1 --sockets-per-node=1 -c 2",
        "salloc --gpus-per-task=t4:1 -n 1 --cpus-per-gpu=2",
    ],
)
def test_slurm_adds_no_gpus_of_its_own_accord(line):
    use_rules(CLAMPS)
    ran = outcome(line)
    assert {node["gpus"] for node in ran.nodes} == {1}, ran.said


@pytest.mark.parametrize("options", ["-p lavish,gpu --gpus=t4:1", "-p gpu,lavish --gpus=1", "-p lavish,gpu -n 20"])
def test_the_defaults_of_each_listed_partition_meet_the_rules(options):
    use_rules("destinations: {cluster: {runner: slurm, max_mem: 12}}")
    ran = outcome(f"sbatch {options}")
    assert ran.report and max(node["mem"] for node in ran.nodes) <= 12 * 1024, ran.said


def test_exclusive_follows_the_rules():
    use_rules("destinations: {cluster: {runner: slurm, exclusive: false}}")
    assert outcome("sbatch --exclusive -c 2").total("cores") == 2
    use_rules(CLAMPS, "tools: {whole: {exclusive: true}}")
    assert outcome("sbatch -p wide -J whole").nodes == [{"cores": 16, "mem": 8192, "gpus": 4}]


def test_the_partition_stays_unless_a_rule_names_a_queue():
    use_rules(OPEN, inventory(), "tools: {moved: {queue: wide}, volta: {accelerator: 'v100:1'}, sized: {cores: 3}}")
    for options, partition in [
        ("-p paper -J sized", "paper"),
        ("-J sized", "gpu"),
        ("-p paper -J moved", "wide"),
        ("-J volta", "paper"),
    ]:
        assert queued(options)["Partition"] == partition
    assert "use --partition=paper" in submit("-p gpu -J volta").stderr


@pytest.mark.parametrize(
    "condition, refused, accepted",
    [
        ("job.request.nodes > 1", "-p wide -n 17", "-p wide -n 16"),
        ("job.request.tasks > 4", "-n 1 --ntasks-per-node=5", "-n 4"),
        ("job.request.total_cores > 16", "-p wide -N2 --exclusive", "-p wide -N2 -c8"),
        ("job.request.total_mem > 8", "-p wide -N3 --mem=3G", "-p wide -N2 --mem=4G"),
        ("job.request.total_gpus > 3", "-p wide -N2 --gres=gpu:2", "-p wide -N2 --gpus=3"),
        ("job.request.total_gpus > 0", "-p paper --gres=shard:1", "-p paper"),
        ("job.request.partition == 'gpu'", "", "-p wide"),
        ("job.request.partition == 'gpu'", "-p wide,gpu", "-p wide,paper"),
        ("job.request.account == 'students'", "-A STUDENTS", "-A staff"),
        ("(job.request.walltime or 0) > 4 * 3600", "-p gpu", "-p wide"),
    ],
)
def test_rules_see_the_whole_job(condition, refused, accepted):
    use_rules(OPEN, failing(condition))
    assert submit(accepted).returncode == 0
    result = submit(refused)
    assert result.returncode != 0 and "allot:" in result.stderr and "cannot be checked" not in result.stderr


def test_a_job_is_kept_to_the_nodes_that_the_rules_allow():
    use_rules(OPEN, failing("job.request.nodes > 2"))
    assert queued("-p wide -N 1-4 -n 8")["NumNodes"] == "1-2"


def test_rules_see_the_users_groups():
    use_rules(OPEN, failing("'nogroup' in user.groups"))
    assert "not allowed" in submit("", **AS_USER).stderr and submit("").returncode == 0


def update(job, change):
    return run("scontrol", "update", f"JobId={job['JobId']}", *change.split(), **AS_USER).returncode == 0


@pytest.mark.parametrize(
    "changes",
    [
        "NumNodes=3",
        "NumTasks=16",
        "NumCPUs=24",
        "CPUsPerTask=8",
        "MinCPUsNode=16",
        "MinMemoryNode=0",
        "MinMemoryCPU=8192",
        "CpusPerTres=gres:gpu:16",
        "MemPerTres=gres:gpu:30000",
        "Gres=gpu:2",
        "Gres=gpu:t4:1",
        "Account=Students",
        # Each step but the last is within the rules.
        "CPUsPerTask=4,MinMemoryCPU=4096",
        "MinCPUsNode=1 NumCPUs=1,MinMemoryCPU=8192",
    ],
)
def test_an_update_meets_the_same_rules(changes):
    def attempt():
        job = queued("-c2 --mem=4G --gres=gpu:a100:1", **AS_USER)
        return [update(job, change) for change in changes.split(",")]

    use_rules(CLAMPS, failing("job.request.nodes > 1 or job.request.tasks > 2"), "roles: {students: {mem: 1}}")
    *earlier, last = attempt()
    assert all(earlier) and not last
    use_rules()
    alone = attempt()
    use_rules(OPEN)
    assert attempt() == alone


@pytest.mark.parametrize(
    "options, change, is_allowed",
    [
        ("-p wide", "Partition=lavish", False),
        ("-p wide", "Partition=wide,lavish", False),
        ("-p wide --mem=2G --gpus=1", "Partition=lavish", False),
        ("-p lavish --mem=2G", "Gres=gpu:1", False),
        ("-p wide --mem=2G", "Partition=lavish", True),
        ("-p wide", "Partition=thrifty", True),
    ],
)
def test_an_update_does_not_bring_larger_defaults(options, change, is_allowed):
    use_rules(CLAMPS)
    assert update(queued(options, **AS_USER), change) == is_allowed


def test_an_update_within_the_rules_goes_through():
    use_rules(CLAMPS, "tools: {.*: {walltime: 2h}}")
    job = queued("-c2 --mem=4G", **AS_USER)
    assert all(update(job, change) for change in ["TimeLimit=30", "MinMemoryNode=8192", "Partition=wide", "Nice=5"])
    has(shown(job["JobId"]), {"TimeLimit": "00:30:00", "MinMemoryNode": "8G", "Partition": "wide"})


def test_shadow_mode_only_logs():
    use_rules(CLAMPS, failing("tool.id == 'barred'"), mode="shadow")
    large, barred = submit("-J large -c 16 -t 5 --mem=1G", **AS_USER), submit("-J barred")
    assert (large.stderr, barred.stderr, barred.returncode) == ("", "", 0)
    job = shown(large.stdout.strip())
    assert job["NumCPUs"] == "16" and update(job, "MinMemoryNode=20000")
    assert "shadow: job `large` of nobody would get --cpus-per-task=4\n" in controller_log()
    assert "shadow: job `barred` of root would be refused: not allowed" in controller_log()
    assert f"shadow: the update of job {job['JobId']} would be refused" in controller_log()
    use_rules("tools: [", mode="shadow")
    broken = submit("")
    assert (broken.returncode, broken.stderr) == (0, "")
    use_rules(OPEN, mode="shdaow")
    assert "cannot be checked" in submit("").stderr


def test_recorded_jobs_replay_in_diff(tmp_path):
    jobs, old, new = tmp_path / "jobs.jsonl", tmp_path / "old.yml", tmp_path / "new.yml"
    use_rules(OPEN, mode="shadow", record_jobs=jobs)
    queued("-J small -c 2", **AS_USER)
    queued("-J large -c 8 -p wide -N 2", **AS_USER)
    assert "nobody" not in jobs.read_text() and stat.S_IMODE(jobs.stat().st_mode) == 0o600
    old.write_text(OPEN)
    new.write_text(CLAMPS)
    report = run(os.environ["ALLOT"], "diff", "--old", old, "--new", new, "--jobs", jobs, "--format", "json")
    [change] = json.loads(report.stdout)["changes"]
    assert (change["job"]["tool"], change["job"]["request"]["total_cores"], change["new"]["cores"]) == ("large", 16, 4)
    use_rules(OPEN, record_jobs=jobs, record_names=True)
    queued("", **AS_USER)
    assert json.loads(jobs.read_text().splitlines()[-1])["user"]["email"] == "nobody"
    use_rules(OPEN, record_jobs=tmp_path / "no/such/folder")
    assert submit("").returncode == 0 and "the job is not recorded" in controller_log()


@pytest.mark.parametrize(
    "options, expected",
    [
        ("-c 4 --mem=6G -t 90", {"cores": 4, "mem": 6, "walltime": 5400}),
        ("-n 3 -c 2 -N 1 --mem-per-cpu=1G", {"cores": 2, "tasks": 3, "mem": 6}),
        ("-p wide -N 2 --ntasks-per-node=2 --mem=2G", {"nodes": 2, "tasks": 4, "total_mem": 4}),
        ("--gres=gpu:t4:2 --mem-per-gpu=3G", {"gpus": 2, "mem": 6}),
        ("--gpus=1 --cpus-per-gpu=3", {"gpus": 1, "cores": 3}),
    ],
)
@pytest.mark.parametrize("layout", [[], ["--oneliner"]])
def test_a_job_is_read_back_from_scontrol(options, expected, layout, tmp_path):
    use_rules()
    record = run("scontrol", *layout, "show", "job", queued(f"-J 'my job' {options}")["JobId"]).stdout
    (tmp_path / "rules.yml").write_text(OPEN)
    command = [os.environ["ALLOT"], "decide", tmp_path / "rules.yml", "--jobs", "-"]
    job = json.loads(run(*command, stdin=None, input=record, check=True).stdout)["job"]
    assert "my job" in json.dumps(job["tool"])
    has(job["request"], expected)


@pytest.mark.parametrize("more", ["", "--ntasks-per-socket=4"])
def test_mincpus_brings_no_more_gpus(more):
    use_rules(CLAMPS)
    ran = outcome(f"sbatch -p wide -N 2 -n 2 --gpus-per-task=1 --mincpus=4 --mem=1G {more}")
    assert [node["gpus"] for node in ran.nodes] == [1, 1], ran.said


def test_a_spread_job_with_fewer_gpus_still_starts_its_step():
    use_rules(CLAMPS)
    ran = outcome("sbatch -p wide -n 6 --gpus=4 -c 1 --spread-job")
    assert ran.report and max(node["gpus"] for node in ran.nodes) == 1, ran.said
