"""Groovy evaluates the configs that allot renders. That checks their syntax and quoting; Nextflow itself is not run."""

import json
import os
import re
from pathlib import Path

import pytest
from judged import BROKEN_LINE_NAMES, CACHE, ONE_LINE_NAMES, decide, is_refused, literal, output, render

NODES = [
    {"name": "small", "gpus": 2, "gpu_model": "Tesla T4", "gpu_type": "t4"},
    {"name": "big", "gpus": 4, "gpu_model": "A100", "gpu_type": "a100"},
]
TRAINER = {"cores": 4, "mem": 8, "gpus": 2, "walltime": "90m", "accelerator": {"min_mem": 30}}
SIZES = {"withName": "job", "cpus": 4, "memory": "8192 MB", "time": "90m", "accelerator": {"request": 2, "limit": 2}}


@pytest.fixture(scope="module")
def configs(tmp_path_factory):
    """Every config of this file, evaluated by one start of Groovy."""
    texts = {
        "slurm": render(
            "nextflow", TRAINER, {"runner": "slurm", "queue": "gpu", "nodes": NODES}, "--container", "docker"
        ),
        "condor": render("nextflow", TRAINER, {"runner": "condor"}, "--container", "apptainer"),
        "k8s": render("nextflow", {**TRAINER, "exclusive": True}, {"runner": "k8s", "nodes": NODES}),
        "google-batch": render("nextflow", TRAINER, {}, "--executor", "google-batch"),
    }
    for name in ONE_LINE_NAMES:
        texts[name] = render("nextflow", {"cores": 1}, {"queue": literal(name)}, "--executor", "slurm", name=name)
    folder = tmp_path_factory.mktemp("configs")
    paths = [folder / f"{number}.config" for number in range(len(texts))]
    for path, text in zip(paths, texts.values(), strict=True):
        path.write_text(text)
    environment = {**os.environ, "CONDA_PREFIX": str(CACHE / "groovy"), "JAVA_HOME": str(CACHE / "groovy/lib/jvm")}
    printed = output(
        CACHE / "groovy/bin/groovy", Path(__file__).with_name("ReadConfig.groovy"), *paths, env=environment
    )
    return dict(zip(texts, json.loads(printed), strict=True))


def test_slurm_gets_cluster_options_beside_the_accelerator_that_only_the_script_reads(configs):
    assert configs["slurm"] == {
        **SIZES,
        "executor": "slurm",
        "queue": "gpu",
        "clusterOptions": "--gres=gpu:a100:2",
        "containerOptions": r'--gpus "\"device=${SLURM_JOB_GPUS:-$CUDA_VISIBLE_DEVICES}\""',
    }


def test_condor_gets_a_list_of_submit_lines(configs):
    lines = ["request_gpus = 2", "require_gpus = GlobalMemoryMb >= 29491"]
    assert configs["condor"] == {**SIZES, "executor": "condor", "clusterOptions": lines, "containerOptions": "--nv"}


def test_kubernetes_gets_a_resource_name_and_chooses_the_model_by_affinity(configs):
    assert configs["k8s"]["accelerator"] == {"request": 2, "limit": 2, "type": "nvidia.com/gpu"}
    pod = json.loads(render("kubernetes", {**TRAINER, "exclusive": True}, {"nodes": NODES}))
    assert {"affinity": pod["spec"]["affinity"]} in configs["k8s"]["pod"]


def test_google_gets_a_machine_type_that_carries_that_many_cards(configs):
    accelerator = {"request": 2, "limit": 2, "type": "nvidia-tesla-a100"}
    expected = {**SIZES, "executor": "google-batch", "accelerator": accelerator, "machineType": "a2-highgpu-2g"}
    assert configs["google-batch"] == expected


@pytest.mark.parametrize("name", ONE_LINE_NAMES)
def test_an_awkward_name_stays_text(configs, name):
    assert re.fullmatch(configs[name]["withName"], name)
    # Nextflow copies the queue into an #SBATCH line, so it carries Slurm's quotes.
    assert json.loads(configs[name]["queue"]) == name


@pytest.mark.parametrize("name", BROKEN_LINE_NAMES)
def test_a_line_break_is_refused(name):
    assert is_refused(decide("nextflow", {}, name=name))
    assert is_refused(decide("nextflow", {}, {"runner": "slurm", "queue": name}))
