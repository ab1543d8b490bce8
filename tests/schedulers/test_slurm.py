"""Real Slurm runs what allot renders. See with-slurm.sh for its nodes."""

import itertools
import json
import os
import re
import time
from pathlib import Path

import pytest
from judged import BROKEN_LINE_NAMES, ONE_LINE_NAMES, decide, inventory, is_refused, output, render, run

BED = Path(os.environ["TESTBED"])
CARD_AT = {"0": "a100", "1": "a100", "2": "t4", "3": "t4", "4": "slice"}
GPU1 = {"cores": 32, "mem": 250, "hosts": ["gpu1"]}
BY_HAND = [
    {**GPU1, "name": "a100", "gpus": 2, "gpu_model": "NVIDIA A100-SXM4-40GB", "gpu_type": "a100"},
    {**GPU1, "name": "t4", "gpus": 2, "gpu_model": "Tesla T4", "gpu_type": "t4"},
    {**GPU1, "name": "slice", "gpus": 1, "gpu_type": "a100_1g.5gb"},
]
CLUSTER = {"runner": "slurm", "queue": "gpu", "nodes": BY_HAND}
BIG_MODEL = {"gpus": 1, "mem": 1, "accelerator": {"min_mem": 20}}


def submit(header, *flags, body="true"):
    return output("sbatch", "--parsable", *flags, stdin=f"#!/bin/sh\n{header}{body}\n", cwd=BED).strip()


def cards_given(header, *flags):
    job = submit(header, "--wait", *flags, body="echo $CUDA_VISIBLE_DEVICES")
    return [CARD_AT[index] for index in re.findall(r"\d", (BED / f"slurm-{job}.out").read_text())]


def parsed(header):
    job = submit(header, "--hold")
    shown = output("scontrol", "show", "job", job)
    output("scancel", job)
    return shown.replace("gres/", "gres:")


def test_a_job_that_needs_20_gib_gets_an_a100_and_never_the_t4_beside_it():
    """More jobs run at once than there are A100s, so the last ones could only start early on another card."""
    header = render("slurm", BIG_MODEL, CLUSTER)
    array = submit(header, "--wait", "--array=1-5", body="echo $CUDA_VISIBLE_DEVICES; sleep 1")
    given = [CARD_AT[file.read_text().strip()] for file in BED.glob(f"slurm-{array}_*.out")]
    assert given == ["a100"] * 5


def test_a_bare_count_does_reach_the_t4():
    assert "t4" in cards_given("#SBATCH --gres=gpu:4\n")


@pytest.mark.parametrize(
    ("tool", "flags", "cards"),
    [
        ({"accelerator": "nvidia-tesla-t4:2"}, [], ["t4", "t4"]),
        ({"gpus": 2, "accelerator": {"min_compute": 8}}, ["--slurm-gpus", "gpus"], ["a100", "a100"]),
        ({"gpus": 1, "accelerator": {"exclude_models": ["A100"]}}, [], ["t4"]),
        ({"accelerator": "1g.5gb"}, [], ["slice"]),
        ({"gpus": 1, "accelerator": {"min_mem": 100, "optional": True}}, [], []),
    ],
)
def test_jobs_get_the_cards_that_they_need(tool, flags, cards):
    assert cards_given(render("slurm", tool, CLUSTER, *flags)) == cards


def test_sizes_are_read_as_they_were_meant():
    tool = {"cores": 2.5, "mem": 1.5, "walltime": "1d 2h 30s", "exclusive": True, "accelerator": "t4:1"}
    shown = parsed(render("slurm", tool, CLUSTER)).split()
    expected = ["CPUs/Task=3", "MinMemoryNode=1.50G", "TimeLimit=1-02:01:00", "OverSubscribe=NO", "Partition=gpu"]
    assert {*expected, "TresPerNode=gres:gpu:t4:1"} <= set(shown)


def test_an_exclusive_job_has_the_whole_node():
    job = submit(render("slurm", {"cores": 1, "exclusive": True}, CLUSTER), "--wait", body="echo $SLURM_CPUS_ON_NODE")
    assert (BED / f"slurm-{job}.out").read_text() == "32\n"


def test_nodes_are_chosen_by_feature_or_name_where_types_cannot_tell():
    v100 = {"name": "v", "gpus": 4, "gpu_model": "V100", "features": ["nvidia", "v100"], "hosts": ["gpu2"]}
    t4 = {"name": "t", "gpus": 2, "gpu_model": "T4", "features": ["nvidia", "t4"], "hosts": ["gpu1"]}
    tool, queue = {"accelerator": "V100"}, "gpu,paper"
    assert "Features=v100" in parsed(render("slurm", tool, {"queue": queue, "nodes": [v100, t4]}))
    nodes = [{**v100, "features": []}, t4]
    assert "ExcNodeList=gpu1" in parsed(render("slurm", tool, {"queue": queue, "nodes": nodes}))


LISTINGS = [
    ["scontrol", "show", "nodes"],
    ["scontrol", "--oneliner", "--details", "show", "nodes"],
    ["sinfo", "-N", "-o", "%N|%P|%c|%m|%G|%f|%l"],
    ["sinfo", "-e", "-o", "%P %c %m %G %f %N"],
    ["sinfo", "--json"],
]
JOBS = [
    BIG_MODEL,
    {"accelerator": "t4:2", "cores": 4},
    {"accelerator": "cuda:1", "mem": 200},
    {"accelerator": "t4:3"},
    {"accelerator": "rocm:1"},
    {"gpus": 1, "accelerator": {"min_mem": 41}},
    {"cores": 33},
    {"cores": 8, "mem": 100},
]


@pytest.mark.parametrize("listing", LISTINGS, ids=" ".join)
def test_the_inventory_decides_as_nodes_written_by_hand_do(listing):
    listed = {**CLUSTER, "nodes": inventory(output(*listing))}

    def outcome(tool, cluster):
        decision = json.loads(decide("json", tool, cluster).stdout)
        fit = [(item["jobs_per_node"], item["limited_by"]) for item in decision.get("fit", [])]
        return decision["status"], fit, decide("slurm", tool, cluster).stdout

    outcomes = [outcome(tool, listed) for tool in JOBS]
    assert outcomes == [outcome(tool, CLUSTER) for tool in JOBS]
    assert [status for status, _, _ in outcomes].count("ok") == 4


def test_the_inventory_alone_finds_the_partition_and_the_shards():
    cluster = {"nodes": inventory(output("scontrol", "show", "nodes"))}
    assert cards_given(render("slurm", BIG_MODEL, cluster)) == ["a100"]
    shown = parsed(render("slurm", {"gpus": 0.5, "accelerator": {"models": "V100"}}, cluster)).split()
    assert {"Partition=paper", "TresPerNode=gres:shard:2"} <= set(shown)


def would_start(*flags):
    """Slurm refuses too many cores at once, but takes a job that is too long and leaves it waiting for ever."""
    submitted = run("sbatch", "--parsable", *flags, "--wrap=true", cwd=BED)
    if submitted.returncode:
        return False
    job = submitted.stdout.strip()
    for _ in range(600):
        shown = output("scontrol", "show", "job", job)
        if "JobState=PENDING" not in shown or "Reason=Partition" in shown:
            run("scancel", job)
            return "JobState=PENDING" not in shown
        time.sleep(0.1)
    pytest.fail(shown)


@pytest.mark.parametrize(
    "listing", ["sinfo -N -o '%N|%P|%c|%m|%G|%f|%l|%B'", "scontrol show nodes; scontrol show partitions"]
)
def test_a_job_is_placed_on_just_the_partitions_where_slurm_would_start_it(listing):
    output("scontrol", "create", "PartitionName=short", "Nodes=gpu1", "MaxTime=60", "MaxCPUsPerNode=16")
    try:
        cluster = {"nodes": inventory(output("sh", "-c", listing))}
        for queue, cores, minutes in itertools.product(["short", "gpu"], [16, 17], [60, 61]):
            is_placed = (
                decide("json", {"queue": queue, "cores": cores, "walltime": minutes * 60}, cluster).returncode == 0
            )
            assert is_placed == would_start("-p", queue, "-c", cores, "-t", minutes), (queue, cores, minutes)
    finally:
        output("scontrol", "delete", "PartitionName=short")


def test_a_native_specification_is_carried_over_without_multiplying_the_cores():
    params = {"native_specification": "-p paper --nodes=1 --ntasks={cores} --time=30:00 --comment=kept -C bigmem"}
    shown = parsed(render("slurm", {"cores": 4}, {"runner": "slurm", "params": params})).split()
    assert {"Partition=paper", "NumCPUs=4", "TimeLimit=1-06:00:00", "Comment=kept", "Features=bigmem"} <= set(shown)


def test_text_for_templates_and_nextflow_asks_for_the_same_card():
    cluster = {**CLUSTER, "params": {"options": "{render.slurm}"}}
    specification = json.loads(render("json", BIG_MODEL, cluster))["params"]["options"]
    assert cards_given("", *specification.split()) == ["a100"]
    (options,) = re.findall(r"clusterOptions = '(.*)'", render("nextflow", {"accelerator": "t4"}, CLUSTER))
    assert cards_given(f"#SBATCH {options}\n") == ["t4"]


@pytest.mark.parametrize("name", ONE_LINE_NAMES)
def test_an_awkward_name_stays_text(name):
    shown = parsed(render("slurm", {"cores": 1}, CLUSTER, name=name))
    assert shown.splitlines()[0].split(" JobName=", 1)[1] == name
    assert "TresPerNode" not in shown


@pytest.mark.parametrize("name", BROKEN_LINE_NAMES)
def test_a_line_break_is_refused(name):
    assert is_refused(decide("slurm", {"cores": 1}, CLUSTER, name=name))
    assert is_refused(decide("slurm", {"cores": 1}, {"queue": name}))
