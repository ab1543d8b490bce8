"""The protocol itself, and the example hosts."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "wasi-cli/hosts/examples"
MODULE = ROOT / "dist/allot-embedded.wasm"
UNDER_WASI = ["node", ROOT / "wasi-cli/run-wasi.mjs", ROOT / "dist/allot.wasm"]


@pytest.mark.parametrize(
    "example",
    [
        [sys.executable, EXAMPLES / "module.py", MODULE],
        ["node", EXAMPLES / "module.mjs", MODULE],
        ["node", EXAMPLES / "pipes.mjs", *UNDER_WASI],
    ],
)
def test_an_example_host_answers_a_question(example):
    assert subprocess.check_output(example, text=True, timeout=300) == "cluster: 4 cores, 16 GiB\n"


def test_a_bad_request_gets_a_reply_and_changes_nothing(command):
    def load(text, protocol=1):
        return json.dumps({"do": "load", "protocol": protocol, "files": [{"name": "r.yml", "text": text}]}).encode()

    decide = b'{"do": "decide", "job": {"tool": "t"}}'
    faults = {
        b"{": "cannot be read",
        b'"\xff"': "cannot be read",
        b'{"do": "dance"}': "`dance`",
        b'{"do": "decide", "job": {"tool": "t"}, "sed": 1}': "`sed`",
        b'{"do": "decide", "job": ' + b"[" * 5000: "cannot be read",
        b"x" * (65 << 20): "limit of 64 MiB",
        load("tools: {}", protocol=2): "protocol 1",
        load("tools: ["): "r.yml:1",
    }
    requests = [decide, load("destinations: {d: {runner: x}}"), b"", *faults, decide]
    printed = subprocess.check_output([command, "serve"], input=b"\r\n".join(requests))
    early, loaded, *failures, last = map(json.loads, printed.splitlines())
    assert "no rules are loaded" in early["failed"]["message"] and loaded["loaded"]["warnings"] == []
    for failure, cause in zip(failures, faults.values(), strict=True):
        assert cause in failure["failed"]["message"]
    assert last["decision"]["destination"] == "d"
