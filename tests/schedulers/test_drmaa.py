"""The real slurm-drmaa, which $DRMAA_LIBRARY_PATH names, submits to real Slurm what Galaxy's runner would hand it."""

import ctypes
import json
import math
import os
import random
import re

import pytest
from judged import inventory, literal, output, render, run

SEEDS = range(int(os.environ.get("ALLOT_SEEDS", 40)))
#: For sbatch, for slurm-drmaa, or for neither. Slurm itself has no objection to any that reaches it.
WORDS = """--mem=4096|--mem=4G|--mem=4096M|--mem=4.0|--mem 4096|--mem=|--mem-per-cpu=100|--time=2:30|--time=30:00:00
--time=1-00:00:00|--time=UNLIMITED|-t 0:45:10|-c 2|-c2|--cpus-per-task=2|--cpus-per-task=2.0|--ntasks=2|-N 1|--nodes=1-2
-t 90|--nodes=one|--gpus=1|--gres=gres:gpu:1|--job-name=x|--job_name=x|-J x|--exclusive|--requeue|--no-kill|-p gpu|gpu
--partition=gpu|--cpu-bind=cores|--comment=hello|--constraint=nvidia|-C t4|-Z 1|--mincpus=2|--mail-type=END"""


@pytest.fixture(scope="module")
def submit():
    """Gives what Slurm shows of the held job, or None if it is refused."""
    library = ctypes.CDLL(os.environ["DRMAA_LIBRARY_PATH"], ctypes.RTLD_GLOBAL)
    error = ctypes.create_string_buffer(1024), ctypes.c_size_t(1024)
    assert library.drmaa_init(None, *error) == 0, error[0].value

    def shown(specification):
        template, job = ctypes.c_void_p(), ctypes.create_string_buffer(128)
        library.drmaa_allocate_job_template(ctypes.byref(template), *error)
        held = {"remote_command": "true", "js_state": "drmaa_hold", "native_specification": specification}
        for name, value in held.items():
            library.drmaa_set_attribute(template, f"drmaa_{name}".encode(), value.encode(), *error)
        return (
            None if library.drmaa_run_job(job, ctypes.c_size_t(128), template, *error) else fields(job.value.decode())
        )

    return shown


def fields(job):
    names = "TimeLimit|NumCPUs|MinMemory\\w+|TresPerNode|Features|ExcNodeList|Partition|OverSubscribe|Comment"
    shown = dict(re.findall(rf"\b({names})=(\S+)", output("scontrol", "show", "job", job)))
    output("scancel", job)
    return shown


def by_sbatch(header):
    return fields(output("sbatch", "--parsable", "--hold", stdin=f"#!/bin/sh\n{header}true\n").strip())


@pytest.mark.parametrize("seed", SEEDS)
def test_a_job_gets_the_same_through_slurm_drmaa_as_through_sbatch(submit, seed):
    draw = random.Random(seed)
    needs = {
        "cores": draw.choice([0.5, 1, 7]),
        "mem": draw.choice([0.1, 3.8, 100]),
        "walltime": draw.choice([20, 5400, 129601]),
        "exclusive": True,
        "accelerator": draw.choice(["t4:2", "cuda:1", "1g.5gb", "v100:3"]),
    }
    tool = {name: value for name, value in needs.items() if draw.random() < 0.7}
    nodes, version = inventory(output("scontrol", "show", "nodes")), output("sinfo", "--version").split()[-1]
    cluster = {"runner": "slurm", "nodes": nodes, "render": {"slurm_version": version}}
    params = {"native_specification": "{render.drmaa}"}
    line = json.loads(render("json", tool, {**cluster, "params": params}))["params"]["native_specification"]
    given = submit(line)
    assert given == by_sbatch(render("slurm", tool, cluster)), line
    assert int(given["NumCPUs"].split("-")[0]) >= math.ceil(tool.get("cores", 1))


@pytest.mark.parametrize("seed", SEEDS)
def test_lint_reports_just_the_lines_that_are_refused_and_the_others_carry_over(submit, seed, tmp_path):
    draw = random.Random(seed)
    words = {word.lstrip("-")[0].lower(): word for word in draw.sample(re.split("[|\n]", WORDS), draw.randint(1, 3))}
    line = " ".join(words.values()) + draw.choice(["", "", "", "", "\n"])
    # The line is in a variable, so that only running a job can show it.
    cluster = {"runner": "slurm", "context": {"line": line}, "params": {"native_specification": "{line}"}}
    (tmp_path / "rules.yml").write_text(json.dumps({"tools": {"job": {}}, "destinations": {"cluster": cluster}}))
    found = json.loads(run(os.environ["ALLOT"], "lint", tmp_path / "rules.yml", "--format", "json").stdout)
    given = submit(line)
    assert any(each["code"] == "native-specification" and each["severity"] == "error" for each in found) == (not given)
    if given:
        assert by_sbatch(render("slurm", {}, {**cluster, "params": {"native_specification": literal(line)}})) == given
