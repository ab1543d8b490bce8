"""Real Snakemake submits to real Slurm, from the manual's own files and commands."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
RUN, ADVISE = re.findall(r"```sh\n(.*)\n```", (DOCS / "schedulers/snakemake.md").read_text())
QUICKLY = " --seconds-between-status-checks 1 --slurm-init-seconds-before-status-checks 1 --latency-wait 2"
CALL = '\nfrom allot.snakemake import size_jobs\nsize_jobs(workflow, "rules.yml")\n'


@pytest.fixture
def shell(tmp_path, tmp_path_factory):
    # Snakemake drops SLURM_CONF before it calls srun, and the test Slurm has no file in /etc.
    srun = tmp_path_factory.mktemp("bin") / "srun"
    srun.write_text(f'#!/bin/sh\nSLURM_CONF={os.environ["SLURM_CONF"]} exec {shutil.which("srun")} "$@"\n')
    srun.chmod(0o755)

    def run(line, status=0):
        env = {**os.environ, "PATH": f"{srun.parent}:{Path(os.environ['ALLOT']).parent}:{os.environ['PATH']}"}
        ran = subprocess.run(line, shell=True, cwd=tmp_path, env=env, text=True, capture_output=True, timeout=400)
        assert ran.returncode == status, ran.stdout + ran.stderr
        return ran.stdout or ran.stderr

    return run


def test_the_manuals_workflow_is_sized_retried_and_advised(shell, tmp_path):
    shutil.copytree(DOCS / "samples/snakemake", tmp_path, dirs_exist_ok=True)
    snakefile = (tmp_path / "Snakefile").read_text()
    (tmp_path / "Snakefile").write_text(snakefile.replace("sleep 1;", "sleep 1; test {resources.mem_mb} -gt 6000;"))
    shell("truncate --size 3G reads.fastq")
    shell(RUN + QUICKLY)
    records = shell("sacct -PXn -o State,ReqTRES,Timelimit,Partition").splitlines()
    assert [re.sub(r"billing=\d+,|,node=1", "", line) for line in records[:2]] == [
        "FAILED|cpu=4,mem=5G|02:00:00|gpu",
        "COMPLETED|cpu=4,mem=10G|02:00:00|gpu",
    ]
    assert "gres:gpu:a100:1" in shell("scontrol show job 3")
    # Inside a job, Snakemake caps the threads at the cores that the machine really has.
    assert (tmp_path / "aligned.txt").read_text() == f"{min(4, len(os.sched_getaffinity(0)))} 10240\n"
    assert (tmp_path / "model.txt").read_text().strip() in ("0", "1")

    shell("sacct -P -o JobID,JobName,State,Elapsed,AllocCPUS,ReqMem,MaxRSS,Comment > sacct.psv")
    for command, tools in [(ADVISE, {"align"}), ("allot advise rules.yml --history sacct.psv", {"align", "train"})]:
        assert {tool["tool"] for tool in json.loads(shell(f"{command} --format json"))["tools"]} == tools


def resources(shell, tmp_path, own, rules, status=0):
    """What a dry run says that the job gets."""
    (tmp_path / "Snakefile").write_text(f'rule a:\n output: "a"\n {own}\n shell: "true"\n{CALL if rules else ""}')
    (tmp_path / "rules.yml").write_text(f"tools: {{a: {rules}}}\ndestinations: {{d: {{runner: slurm}}}}\n")
    printed = shell("snakemake --executor slurm --jobs 1 --cores 64 --dry-run 2>&1", status)
    return (
        printed
        if status
        else set(re.split(", |\n", "\n".join(re.findall(r"(?:resources: |(?=threads: ))(.*)", printed))))
    )


OWN = [
    "threads: 8\n resources: mem_mb_per_cpu=3000, runtime=600, gpu=2, gpu_model='a100', slurm_partition='gpu'",
    "resources: cpus_per_task=8, mem='30GB', runtime='10h', gres='gpu:a100:2', constraint='nvidia'",
]


@pytest.mark.parametrize("own", OWN)
def test_loose_rules_change_nothing_and_strict_ones_hold_however_it_is_asked(shell, tmp_path, own):
    assert resources(shell, tmp_path, own, "{max_cores: 64, max_mem: 100}") == resources(shell, tmp_path, own, None)
    held = resources(shell, tmp_path, own, "{max_cores: 2, max_mem: 4, max_gpus: 1, max_walltime: 1h}")
    assert {"threads: 2", "mem_mb=4096", "gpu=1", "gpu_model=a100", "runtime=60"} <= held
    assert not any(each.startswith(("cpus_per", "mem_mb_per", "gres")) for each in held)


def test_a_refusal_stops_the_workflow_with_its_reason(shell, tmp_path):
    assert "allot: Not here" in resources(shell, tmp_path, "", "{rules: [{if: true, fail: Not here}]}", 1)
