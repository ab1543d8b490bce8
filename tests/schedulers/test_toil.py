"""Toil's own parser reads what allot renders, and agrees with allot on what Toil's forms mean."""

import json

import pytest
from judged import BROKEN_LINE_NAMES, ONE_LINE_NAMES, decide, is_refused, render
from toil.job import Job, parse_accelerator

NODES = [
    {"name": "small", "cores": 16, "gpus": 2, "gpu_model": "Tesla T4", "gpu_type": "t4"},
    {"name": "big", "cores": 64, "gpus": 4, "gpu_model": "A100", "gpu_type": "a100"},
]


def job(tool, destination=None):
    return Job(**json.loads(render("toil", tool, destination)))


def test_a_job_takes_the_keyword_arguments():
    tool = {"cores": 1.5, "mem": 2, "gpus": 2, "walltime": "4h", "accelerator": {"min_mem": 20}}
    made = job(tool, {"nodes": NODES})
    assert (made.cores, made.memory, made.walltime) == (1.5, 2 * 1024**3, 14400)
    assert made.accelerators == [{"count": 2, "kind": "gpu", "brand": "nvidia", "model": "a100"}]


@pytest.mark.parametrize(
    "form",
    [2, "2", "gpu", "gpu:3", "nvidia", "amd:2", "cuda:2", "rocm", "opencl:1", "nvidia-tesla-t4", "nvidia-tesla-k80:2"]
    + ["newcard:2", {"kind": "gpu"}, {"count": 2, "brand": "amd", "api": "rocm", "model": "mi210"}],
    ids=str,
)
def test_each_of_toils_forms_comes_back_as_toil_reads_it(form):
    assert job({"accelerator": form}).accelerators == [parse_accelerator(form)]


def test_a_card_named_by_a_number_is_not_taken_for_a_count():
    assert parse_accelerator("3090")["count"] == 3090
    assert "ambiguous" in decide("toil", {"accelerator": "3090"}).stderr
    (card,) = job({"gpus": 1, "accelerator": {"models": [3090]}}).accelerators
    assert (card["count"], card["model"]) == (1, "3090")


def test_an_exclusive_job_takes_its_nodes_cores():
    assert job({"cores": 2, "exclusive": True, "accelerator": "A100"}, {"nodes": NODES}).cores == 64


def test_memory_with_no_nodes_to_choose_from_is_refused():
    assert is_refused(decide("toil", {"gpus": 1, "accelerator": {"min_mem": 20}}))


@pytest.mark.parametrize("name", ONE_LINE_NAMES + BROKEN_LINE_NAMES)
def test_an_awkward_name_stays_text(name):
    node = {"gpus": 1, "gpu_model": "T4", "gpu_type": name}
    assert job({"accelerator": "T4"}, {"nodes": [node]}).accelerators[0]["model"] == name
