"""Checks `lint`, `diff` and `explain` on two real sites' rules, which are kept outside the repository.

check_authoring.py CONFORMANCE_FOLDER COMMAND...
"""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

FOLDER, COMMAND = Path(sys.argv[1]), sys.argv[2:]
RULE = "flexynesis_gnn_high_mem"
TOOL = "toolshed.g2.bx.psu.edu/repos/bgruening/flexynesis/flexynesis/"
LIVE_FAULTS = {
    "eu": [("tool_defaults.yml", 102, "undefined-name"), ("destinations.yml", 576, "unrendered-template")],
    "au": [("tools.yml", 202, "duplicate-rule-id")],
}


def rules_of(site):
    with gzip.open(FOLDER / f"suites/{site}.jsonl.gz") as suite:
        return [os.path.normpath(FOLDER / "suites" / path) for path in json.loads(suite.readline())["rules"]]


def allot(*words, status):
    run = subprocess.run([*COMMAND, *words], capture_output=True, text=True, check=False)
    assert run.returncode == status, f"{words[0]} ended with {run.returncode}: {run.stderr}"
    return run.stdout


def findings(rules):
    found = json.loads(allot("lint", "--format", "json", *rules, status=1))
    return {(Path(it["file"]).name, it["line"], it["code"]) for it in found}, Counter(it["severity"] for it in found)


def lint_finds_the_live_faults():
    for site, faults in LIVE_FAULTS.items():
        found, counts = findings(rules_of(site))
        assert found >= set(faults), f"{site}: missed {set(faults) - found}"
        print(f"lint on {site}: {dict(counts)}")


def a_misspelt_gpus_is_caught():
    old = rules_of("eu")
    (holder,) = (path for path in old if RULE in Path(path).read_text())
    text = Path(holder).read_text()
    at = text.index("gpus: 1", text.index(RULE))
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copy(holder, scratch)
        Path(copy).write_text(text[:at] + text[at:].replace("gpus", "gpu", 1))
        new = [copy if path == holder else path for path in old]
        assert (Path(copy).name, text.count("\n", 0, at) + 1, "unknown-key") in findings(new)[0]
        changes = json.loads(allot("diff", "--format", "json", "--old", *old, "--new", *new, status=1))["changes"]
    assert any(change["old"].get("gpus") == 1 and not change["new"].get("gpus") for change in changes), changes


def explain_says_why_the_rule_did_not_fire():
    answers = {
        ("1.1.11+galaxy0", "DirectPred"): r"get\('model_class'\)` is 'DirectPred', not 'GNN'",
        ("1.1.9+galaxy0", "GNN"): r"version 1\.1\.9\+galaxy0 is below 1\.1\.11\+galaxy0",
    }
    for (version, model), answer in answers.items():
        job = ["--tool", TOOL + version, "--param", f"training_type.model_class.model_class={model}"]
        said = allot("explain", *rules_of("eu"), *job, "--rule", RULE, status=0)
        assert re.search(answer, said), said


def real_tools_show_the_dead_rules_and_raise_no_other_alarm():
    # Two rules compare AlphaFold's conditional with text, and one key has `/tools/` for `/repos/`.
    expected = {"eu": [(267, "never-equal"), (277, "never-equal"), (925, "missing-tool")], "au": []}
    for site, faults in expected.items():
        said = [
            json.loads(allot("lint", "--format", "json", *rules_of(site), *tools, status=1))
            for tools in ([], ["--tools", FOLDER / "../tools/xml"])
        ]
        alarms = [(it["line"], it["code"]) for it in said[1] if it["severity"] != "hint" and it not in said[0]]
        assert alarms == faults, f"{site}: {alarms}"


for check in (
    lint_finds_the_live_faults,
    a_misspelt_gpus_is_caught,
    explain_says_why_the_rule_did_not_fire,
    real_tools_show_the_dead_rules_and_raise_no_other_alarm,
):
    check()
    print(f"ok: {check.__name__.replace('_', ' ')}")
