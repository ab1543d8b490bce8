"""The Toil plug-in on a real Slurm. Run under tests/schedulers/with-slurm.sh, whose network holds only loopback."""

import json
import os
import random
import re
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

HERE = Path(__file__).parent
SEEDS = range(int(os.environ.get("ALLOT_SEEDS", 25)))


@pytest.fixture(autouse=True)
def testbed():
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
    # The controller's own plug-in must not be what sizes the job.
    Path(os.environ["TESTBED"], "allot_settings.lua").write_text('return { on_failure = "accept" }')


@pytest.fixture
def workflow(tmp_path):
    (tmp_path / "own.yml").write_text("tools:\n  report: {cores: 2, env: {GREETING: hello}}\n")

    def run(model):
        options = "--batchSystem allot_slurm --disableCaching --retryCount 0 --logLevel WARNING --allotRules".split()
        rules = f"{HERE / 'rules/cluster.yml'}:own.yml"
        quiet = {"HOME": str(tmp_path), "AWS_EC2_METADATA_DISABLED": "true", "TOIL_HISTORY": "False"}
        arguments = [sys.executable, HERE / "toil_workflow.py", "store", *options, rules]
        return subprocess.run(
            arguments, cwd=tmp_path, env=os.environ | quiet | {"MODEL": model}, capture_output=True, text=True
        )

    return run


def test_a_job_that_asks_for_a_t4_gets_one(workflow):
    finished = workflow("nvidia-tesla-t4")
    assert finished.stdout in ("2 2 hello\n", "3 2 hello\n"), finished.stderr


def test_an_impossible_request_fails_with_the_reason(workflow):
    failed = workflow("h100")
    last_line = failed.stderr.strip().split("Refused: ")[-1]
    assert failed.returncode != 0 and last_line.startswith("The rules give the job") and "h100" in last_line, (
        failed.stderr
    )


NEEDS = {
    "cores": [0.5, 1, 3, 6],
    "memory": ["100M", "3Gi", "40Gi"],
    "walltime": [45, 4000, 90000],
    "accelerators": [1, 2, "cuda:1", "nvidia-tesla-t4:2"],
}
TOILS_OPTIONS = [
    "--slurmAllocateMem=False",
    "--slurmDefaultAllMem=True",
    "--slurmTime=10:00:00",
    "--slurmPartition=gpu",
    "--slurmGPUPartition=gpu",
]
#: At most one of each row.
SLURM_ARGUMENTS = [
    ["--ntasks=4", "-n 2", "--nodes=1 --ntasks-per-node=3", "--mincpus=12", "--exclusive"],
    ["--gres=gpu:2", "--gres=gpu:t4:2", "--gpus=2", "--gpus-per-node=a100:2"],
    ["--time=1-00:00:00", "-t 20"],
    ["--comment='a b'", "-C nvidia", "-p gpu"],
]
ANYWHERE = {"destinations": {"cluster": {"runner": "slurm"}}}


def some_submission(seed):
    draw = random.Random(seed)
    needs = {name: draw.choice(values) for name, values in NEEDS.items() if draw.random() < 0.5}
    arguments = " ".join(draw.choice(row) for row in SLURM_ARGUMENTS if draw.random() < 0.4)
    return needs, [*(option for option in TOILS_OPTIONS if draw.random() < 0.3), f"--slurmArgs={arguments}"]


@pytest.fixture
def sbatch_line(tmp_path, monkeypatch):
    """What a batch system would run for one job. Its own thread is stopped, so that nothing is submitted."""
    monkeypatch.chdir(tmp_path)
    for name, value in {"HOME": str(tmp_path), "AWS_EC2_METADATA_DISABLED": "true", "TOIL_HISTORY": "False"}.items():
        monkeypatch.setenv(name, value)
    from toil.batchSystems.registry import get_batch_system
    from toil.common import Config
    from toil.job import Job, JobDescription

    parser = Job.Runner.getDefaultArgumentParser()

    def line(needs, options, rules=None):
        (tmp_path / "rules.yml").write_text(json.dumps(rules))
        name, config = "allot_slurm" if rules else "slurm", Config()
        config.setOptions(parser.parse_args(["store", "--batchSystem", name, "--allotRules", "rules.yml", *options]))
        config.workflowID = "workflow"
        kind = get_batch_system(name)
        monkeypatch.setattr(kind.GridEngineThread, "start", lambda _: None)
        system = kind(config, 1000, 2**50, 2**50)
        job = JobDescription(needs, "work")
        job.assignConfig(config)
        system.issueBatchJob("true", job)
        number, cores, memory, walltime, *rest = system.newJobsQueue.get_nowait()
        system.localBatch.shutdown()
        return system.background_thread.prepareSubmission(cores, memory, walltime, number, *rest)

    return line


def given_by_slurm(line):
    """What a job that is submitted so really gets: its cores, MiB, GPUs and minutes."""
    job = subprocess.check_output([*line, "--parsable", "--wrap=sleep 60"], text=True).strip()
    try:
        for _ in range(600):
            shown = subprocess.check_output(["scontrol", "--oneliner", "show", "job", job], text=True)
            if "JobState=PENDING" not in shown:
                break
            time.sleep(0.05)
        details = subprocess.check_output(["scontrol", "--details", "show", "job", job], text=True)
    finally:
        subprocess.run(["scancel", "--signal=KILL", "--full", job], check=True)
    days, hours, minutes = re.search(r"TimeLimit=(?:(\d+)-)?(\d+):(\d+)", shown).groups(0)
    return {
        "cores": int(re.search(r"NumCPUs=(\d+)", shown)[1]),
        "mem": int(re.search(r" Mem=(\d+)", details)[1]),
        "gpus": sum(map(int, re.findall(r"(\d+)\(IDX", details))),
        "minutes": (int(days) * 24 + int(hours)) * 60 + int(minutes),
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_rules_that_change_nothing_leave_toils_own_line(sbatch_line, seed):
    needs, options = some_submission(seed)
    assert sbatch_line(needs, options, ANYWHERE) == sbatch_line(needs, options)


@pytest.mark.parametrize("seed", SEEDS[: max(8, len(SEEDS) // 3)])
def test_limits_hold_however_the_job_asks(sbatch_line, seed):
    needs, options = some_submission(seed)
    limits = {"max_cores": 2, "max_mem": 4, "max_gpus": 1, "walltime": "min(job.request.walltime or 600, 600)"}
    rules = {"tools": {".*": limits}, "destinations": {"cluster": {"runner": "slurm", "queue": "gpu"}}}
    line = sbatch_line(needs, options, rules)
    assert any(word.startswith("--mem") for word in line) == ("--slurmAllocateMem=False" not in options)
    given = given_by_slurm(line)
    assert given["cores"] <= 2 and given["mem"] <= 4096 and given["gpus"] <= 1 and given["minutes"] <= 10, line


@pytest.mark.parametrize(
    ("tool", "destination", "memory"),
    [
        ({"cores": 2}, {}, "--mem=0"),
        ({"max_mem": 300}, {"queue": "gpu"}, "--mem=0"),
        ({}, {"nodes": [{"mem": 250, "queue": "gpu"}]}, "--mem=0"),
        ({"max_mem": 300}, {"queue": "paper"}, "--mem=307200"),
        ({"mem": 8}, {}, "--mem=8192"),
        ({}, {"max_accepted_mem": 200}, "--mem=128000"),
        ({}, {"max_accepted_mem": 100}, "--mem=2048"),
    ],
)
def test_a_job_keeps_a_whole_nodes_memory_only_where_the_rules_allow_that_much(sbatch_line, tool, destination, memory):
    rules = {"tools": {".*": tool}, "destinations": {"cluster": destination}}
    line = sbatch_line({}, ["--slurmDefaultAllMem=True"], rules)
    assert [word for word in line if word.startswith("--mem")] == [memory]


def test_one_change_leaves_the_rest_as_it_was(sbatch_line):
    options = ["--slurmTime=10:00:00", "--slurmArgs=-n 2 -p gpu --gres=gpu:t4:2,tmp:5"]
    own = sbatch_line({"memory": "9Gi"}, options)
    resized = sbatch_line({"memory": "9Gi"}, options, {"tools": {".*": {"max_mem": 4}}, **ANYWHERE})
    assert resized == [word.replace("--mem=9216", "--mem=4096") for word in own] != own
    fewer = sbatch_line({"memory": "9Gi"}, options, {"tools": {".*": {"max_gpus": 1}}, **ANYWHERE})
    assert {*fewer} ^ {*own} == {"--gres=gpu:t4:2,tmp:5", "--gres=gpu:t4:1,tmp:5"}
