"""The real condor_submit makes a job ad of what allot renders, and the ClassAd library matches it to slots."""

import json
import os
import re

import pytest
from judged import BROKEN_LINE_NAMES, CACHE, ONE_LINE_NAMES, decide, inventory, is_refused, literal, output, render, run

os.environ.update(CONDOR_CONFIG="ONLY_ENV", _CONDOR_NETWORK_INTERFACE="127.0.0.1")
os.environ.update(_CONDOR_ARCH="X86_64", _CONDOR_OPSYS="LINUX")

import classad2  # noqa: E402  It reads its configuration as it is imported.

CARDS = {
    "t4": ("Tesla T4", 14931, 7.5),
    "v100": ("Tesla V100-SXM2-16GB", 16160, 7.0),
    "a10": ("NVIDIA A10", 22516, 8.6),
    "a10g": ("NVIDIA A10G", 22516, 8.6),
    "a100-40": ("NVIDIA A100-SXM4-40GB", 40339, 8.0),
    "a100-80": ("NVIDIA A100 80GB PCIe", 81051, 8.0),
    "slice": ("NVIDIA A100-SXM4-40GB MIG 1g.5gb", 4864, 8.0),
    "mi210": ("AMD Instinct MI210", 65520, 9.0),
}


def slot(host, free_cores=16):
    name, mib, capability = CARDS[host]
    card = f'DeviceName="{name}"; GlobalMemoryMb={mib}; Capability={capability}'
    return classad2.ClassAd(
        f"""[MyType="Machine"; Name="slot1@{host}"; Machine="{host}"; SlotType="Partitionable"; Requirements=true;
        Arch="X86_64"; OpSys="LINUX"; Disk=100000000; HasFileTransfer=true;
        Cpus={free_cores}; TotalCpus=16.0; TotalSlotCpus=16; Memory=65536; TotalSlotMemory=65536; GPUs=2;
        GPUs_GPU_0=[Id="GPU-0"; {card}]; GPUs_GPU_1=[Id="GPU-1"; {card}]; AvailableGPUs={{GPUs_GPU_0, GPUs_GPU_1}}]"""
    )


@pytest.fixture
def submit(tmp_path):
    def job_ad(lines):
        preamble = "executable = /bin/true\nrequest_disk = 1M\nshould_transfer_files = YES\n"
        (tmp_path / "job.sub").write_text(f"{preamble}{lines}queue\n")
        result = run(CACHE / "condor/bin/condor_submit", "-dry-run", "ad", "job.sub", cwd=tmp_path)
        assert (result.returncode, result.stderr) == (0, "")
        return classad2.parseOne((tmp_path / "ad").read_text())

    return job_ad


def matches(job):
    return " ".join(host for host in CARDS if job.symmetricMatch(slot(host)))


NEEDS = [
    ({}, "t4 v100 a10 a10g a100-40 a100-80 slice mi210"),
    ({"min_mem": 16}, "t4 v100 a10 a10g a100-40 a100-80 mi210"),
    ({"min_mem": 17}, "a10 a10g a100-40 a100-80 mi210"),
    ({"min_mem": 24, "api": "cuda"}, "a10 a10g a100-40 a100-80"),
    ({"min_mem": 40}, "a100-40 a100-80 mi210"),
    ({"min_mem": 80}, "a100-80"),
    ({"min_compute": "8.6"}, "a10 a10g"),
    ({"min_compute": "8.0", "whole": True}, "a10 a10g a100-40 a100-80"),
    ({"models": ["A10"]}, "a10"),
    ({"models": ["A100", "nvidia-tesla-t4"]}, "t4 a100-40 a100-80"),
    ({"models": ["nvidia-a100-80gb"]}, "a100-80"),
    ({"models": ["1g.5gb"]}, "slice"),
    ({"exclude_models": ["Tesla T4", "A100"]}, "v100 a10 a10g mi210"),
    ({"vendor": "amd"}, "mi210"),
]


@pytest.mark.parametrize(("need", "hosts"), NEEDS, ids=str)
def test_an_ad_matches_the_right_slots_only(submit, need, hosts):
    assert matches(submit(render("htcondor", {"gpus": 1, "accelerator": need}))) == hosts


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    ads = tmp_path_factory.mktemp("pool") / "ads"
    ads.write_text("\n".join(slot(host).printOld() for host in CARDS))
    return {"nodes": inventory(output(CACHE / "condor/bin/condor_status", "-ads", ads, "-json"))}


@pytest.mark.parametrize("need", [need for need, _ in NEEDS], ids=str)
def test_allot_and_htcondor_agree_on_the_inventory(submit, pool, need):
    tool = {"gpus": 1, "accelerator": need}
    matched = matches(submit(render("htcondor", tool, pool))).split()
    fitting = [item["nodes"] for item in json.loads(render("json", tool, pool))["fit"]]
    assert sorted(matched) == sorted(fitting)


def test_sizes_are_read_as_they_were_meant(submit):
    job = submit(render("htcondor", {"cores": 2.5, "mem": 1.5, "gpus": 0.5, "walltime": "4h"}, {"queue": "gpu"}))
    names = ["RequestCpus", "RequestMemory", "RequestGPUs", "AllowedExecuteDuration", "AllotQueue"]
    assert [job.eval(name) for name in names] == [3, 1536, 1, 14400, "gpu"]
    assert matches(submit(render("htcondor", {"gpus": 3}))) == ""


def test_an_exclusive_job_takes_only_an_empty_machine_and_all_of_it(submit):
    job = submit(render("htcondor", {"cores": 2, "exclusive": True}))
    assert job.symmetricMatch(slot("t4"))
    assert not job.symmetricMatch(slot("t4", free_cores=15))
    assert job.lookup("RequestCpus").eval(job, slot("t4")) == 16


def test_a_template_gets_the_same_expression(submit):
    destination = {"params": {"require_gpus": "{render.require_gpus}"}}
    params = json.loads(render("json", {"gpus": 1, "accelerator": {"min_mem": 80}}, destination))["params"]
    assert matches(submit(f"request_gpus = 1\nrequire_gpus = {params['require_gpus']}\n")) == "a100-80"


@pytest.mark.parametrize("name", ONE_LINE_NAMES)
def test_an_awkward_name_stays_text(submit, name):
    tool = {"env": [{"name": "NOTE", "value": literal(name)}]}
    job = submit(render("htcondor", tool, {"queue": literal(name)}, name=name))
    assert (job.eval("JobBatchName"), job.eval("AllotQueue")) == (name, name)
    # In the ad, single quotes wrap what needs them, and inside those a doubled one stands for itself.
    unwrapped = re.sub("'((?:[^']|'')*)'", lambda part: part[1].replace("''", "'"), job.eval("Environment"))
    assert unwrapped == f"NOTE={name}"


@pytest.mark.parametrize("name", [*BROKEN_LINE_NAMES, "ends with \\", "$$(Memory)"])
def test_what_a_submit_file_cannot_keep_is_refused(name):
    assert is_refused(decide("htcondor", {}, name=name))


def test_commands_in_params_reach_the_job(submit):
    params = {"requirements": 'TARGET.Group == "lab"', "priority": 5, "+Project": '"x"', "request_memory": "{mem}G"}
    job = submit(render("htcondor", {"mem": 1.5, "exclusive": True}, {"runner": "condor", "params": params}))
    assert (job["JobPrio"], job["Project"], job["RequestMemory"]) == (5, "x", 1536)
    assert 'TARGET.Group == "lab"' in str(job["Requirements"]) and "TotalCpus" in str(job["Requirements"])
