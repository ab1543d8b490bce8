"""job_submit.lua in a real Slurm controller. Run under tests/schedulers/with-slurm.sh."""

import json
import os
import re
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
RULES = ROOT / "tests/hosts/rules/cluster.yml"
T4_DEVICES = ("2", "3")


@pytest.fixture(autouse=True)
def configure(command, monkeypatch):
    testbed = Path(os.environ["TESTBED"])
    monkeypatch.chdir(testbed)

    def write(**changes):
        settings = {"command": [command], "rules": [str(RULES)], "deadline": 30, "pause": 0, **changes}
        fields = ", ".join(f"{key} = {json.dumps(value, default=str)}" for key, value in settings.items())
        (testbed / "allot_settings.lua").write_text(f"return [{fields}]".replace("[", "{").replace("]", "}"))

    write()
    return write


def sbatch(*options, script="true"):
    # The limit only keeps a stalled controller from hanging the tests.
    arguments = ["sbatch", "--parsable", *options, "--wrap", script]
    return subprocess.run(arguments, capture_output=True, text=True, errors="replace", timeout=120)


def shown(submitted):
    assert submitted.returncode == 0, submitted.stderr
    text = subprocess.check_output(["scontrol", "show", "job", submitted.stdout.strip()], text=True, errors="replace")
    return dict(re.findall(r"(\S+?)=(\S*)", text.replace("gres/gpu", "gres:gpu")))


def test_a_plain_job_is_resized_and_given_the_right_gpu():
    submitted = sbatch("-W", "-J", "train", "-o", "devices", script="echo $CUDA_VISIBLE_DEVICES")
    job = shown(submitted)
    assert (job["NumCPUs"], job["MinMemoryNode"], job["TimeLimit"]) == ("4", "12G", "01:30:00")
    assert Path("devices").read_text().strip() in T4_DEVICES
    assert "--gres=gpu:t4:1" in submitted.stderr


def test_the_wasi_module_serves_as_the_engine(configure):
    configure(command=["node", ROOT / "wasi-cli/run-wasi.mjs", ROOT / "dist/allot.wasm"])
    assert shown(sbatch("-H", "-J", "train"))["TresPerNode"] == "gres:gpu:t4:1"


@pytest.mark.parametrize(
    "options, expected",
    [
        ("-c 3 --mem 5G -t 7", {"CPUs/Task": "3", "MinMemoryNode": "5G", "TimeLimit": "00:07:00"}),
        ("-n 4 -c 2 --mem-per-cpu 1G", {"NumCPUs": "8", "MinMemoryCPU": "1G"}),
        ("--gres gpu:a100:2", {"TresPerNode": "gres:gpu:a100:2"}),
        ("--gres gpu:t4", {"TresPerNode": "gres:gpu:t4"}),
        ("--gpus t4:2", {"TresPerNode": None, "TresPerJob": "gres:gpu:t4:2"}),
        ("--gpus 1 --mem-per-gpu 6G", {"MemPerTres": "gres:gpu:6144"}),
        (
            "-J train --gres gpu:a100:2 -n 2 --mem-per-cpu 1G",
            {"TresPerNode": "gres:gpu:t4:1", "NumCPUs": "8", "MinMemoryCPU": "1.50G"},
        ),
        ("-J plain --gres gpu:1", {"TresPerNode": None}),
    ],
)
def test_the_request_reaches_the_rules(options, expected):
    job = shown(sbatch("-H", *options.split()))
    assert {key: job.get(key) or None for key in expected} == expected


def test_a_refusal_reaches_the_submitter():
    refused = sbatch("--comment", '50% of "it" é')
    assert refused.returncode != 0 and 'no comments, please: 50% of "it" é' in refused.stderr
    too_many = sbatch("--gres", "gpu:t4:3")
    assert too_many.returncode != 0 and "allot:" in too_many.stderr and "3 GPUs" in too_many.stderr


@pytest.mark.parametrize("text", ["$(touch mark)", "`touch mark`", "'; touch mark; '", '\\"}, "x": {', b"caf\xe9"])
def test_names_and_comments_stay_text(text):
    assert sbatch("-H", "-J", text).returncode == 0
    expected = text if isinstance(text, str) else "caf?"
    assert f"no comments, please: {expected}" in sbatch("--comment", text).stderr
    assert not Path("mark").exists() and not (ROOT / "mark").exists()


@pytest.mark.parametrize(
    "fault",
    [
        {"command": ["/no/such/allot"]},
        {"command": ["sh", "-c", "sleep 999 & sleep 999"], "deadline": 0.3},
        {"command": ["echo", "{nonsense"]},
        {"rules": ["/no/such/rules.yml"]},
        {"dedline": 1},
    ],
)
def test_a_missing_or_hung_engine_does_not_stall_the_controller(configure, fault):
    configure(**fault)
    refused = sbatch("-H", "-J", "train")
    assert refused.returncode != 0 and "cannot be checked now, so the job is refused" in refused.stderr
    configure(**fault, on_failure="accept")
    accepted = sbatch("-H", "-J", "train", "-c", "2")
    assert shown(accepted)["NumCPUs"] == "2" and "accepted as submitted" in accepted.stderr


def test_a_hung_engine_is_left_alone_for_a_while(configure, tmp_path):
    starts = tmp_path / "starts"
    configure(command=["sh", "-c", f"echo >>{starts}; sleep 999"], deadline=1, pause=5)
    assert [sbatch("-H").returncode != 0 for _ in range(3)] == [True] * 3
    assert starts.read_text() == "\n"
    configure()
    for _ in range(60):
        if sbatch("-H").returncode == 0:
            return
        time.sleep(0.5)
    pytest.fail("the engine was never tried again")


def test_a_user_cannot_undo_the_decision():
    def as_nobody(*arguments):
        return subprocess.run(arguments, user="nobody", group="nogroup", capture_output=True, text=True)

    job = as_nobody("sbatch", "--parsable", "-H", "-J", "train", "--wrap", "true").stdout.strip()
    assert as_nobody("scontrol", "update", f"JobId={job}", "Comment=mine").returncode == 0
    assert as_nobody("scontrol", "update", f"JobId={job}", "MinMemoryNode=200000").returncode != 0
    assert subprocess.run(["scontrol", "update", f"JobId={job}", "MinMemoryNode=200000"]).returncode == 0
