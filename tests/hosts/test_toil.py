"""The Toil plug-in on a real Slurm. Run under tests/schedulers/with-slurm.sh, whose network holds only loopback."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture
def workflow(tmp_path):
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
    # The controller's own plug-in must not be what picks the card.
    Path(os.environ["TESTBED"], "allot_settings.lua").write_text('return { on_failure = "accept" }')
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
