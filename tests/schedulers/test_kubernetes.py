"""The real API server checks the Pods that allot renders, and the real scheduler places them on made-up nodes."""

import json
import time

import pytest
from judged import BROKEN_LINE_NAMES, ONE_LINE_NAMES, decide, inventory, is_refused, literal, output, render


def nvidia(product, mib, major, minor):
    facts = {"product": product, "memory": mib, "compute.major": major, "compute.minor": minor}
    return {f"nvidia.com/gpu.{key}": str(value) for key, value in facts.items()}


NODES = {
    "t4": (nvidia("Tesla-T4", 15360, 7, 5), "nvidia.com/gpu"),
    "a10": (nvidia("NVIDIA-A10", 23028, 8, 6), "nvidia.com/gpu"),
    "a100": (nvidia("NVIDIA-A100-SXM4-40GB", 40960, 8, 0), "nvidia.com/gpu"),
    "h100": (nvidia("NVIDIA-H100-80GB-HBM3", 81559, 9, 0), "nvidia.com/gpu"),
    "sliced": (nvidia("NVIDIA-A30", 24576, 8, 0), "nvidia.com/mig-1g.6gb"),
    "unlabelled": ({}, "nvidia.com/gpu"),
    "mi210": ({"amd.com/gpu.product-name": "AMD_Instinct_MI210"}, "amd.com/gpu"),
}
NEEDS = [
    ({"min_mem": 16, "vendor": "nvidia"}, "t4 a10 a100 h100"),
    ({"min_mem": 20, "api": "cuda"}, "a10 a100 h100"),
    ({"min_mem": 80}, "h100"),
    ({"min_compute": "8.6"}, "a10 h100"),
    ({"models": ["A10"]}, "a10"),
    ({"models": ["A100", "T4"]}, "t4 a100"),
    ({"exclude_models": ["T4", "H100", "A30"], "vendor": "nvidia"}, "a10 a100"),
    ({"api": "rocm"}, "mi210"),
]


def kubectl(*words, given=None):
    return output("kubectl", *words, stdin=given and json.dumps(given))


def create(items):
    kubectl("create", "--filename", "-", given={"apiVersion": "v1", "kind": "List", "items": items})


@pytest.fixture(scope="module", autouse=True)
def cluster():
    def node(name, labels, resource):
        room = {"cpu": "64", "memory": "263921556Ki", "pods": "110", resource: "64"}
        taint = {"key": resource.split("/")[0] + "/gpu", "effect": "NoSchedule"}
        metadata = {"name": name, "labels": {**labels, "kubernetes.io/hostname": name}}
        status = {"capacity": room, "allocatable": room}
        return {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": {"taints": [taint]}, "status": status}

    create([node(name, *facts) for name, facts in NODES.items()])
    return {"nodes": inventory(kubectl("get", "nodes", "-o", "json"))}


def pod(name, tool, destination=None):
    return json.loads(render("kubernetes", tool, destination, "--image", "busybox", name=name))


def schedule(pods):
    """Each Pod's node, or None once the scheduler has found it none."""
    create(pods)
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        items = json.loads(kubectl("get", "pods", "-o", "json"))["items"]
        if all(item["status"].get("conditions") for item in items):
            nodes = {item["metadata"]["name"]: item["spec"].get("nodeName") for item in items}
            return [nodes[each["metadata"]["name"]] for each in pods]
        time.sleep(0.2)
    pytest.fail("the scheduler did not look at every Pod")


def test_exclusive_pods_do_not_share_a_node():
    tool = {"gpus": 1, "exclusive": True, "accelerator": {"models": ["T4", "A10"]}}
    nodes = schedule([pod(f"alone-{number}", tool) for number in range(3)])
    kubectl("delete", "pods", "--all", "--force")
    assert sorted(nodes, key=str) == [None, "a10", "t4"]


@pytest.mark.parametrize("source", ["labels", "inventory"])
def test_a_pod_can_land_on_the_right_nodes_and_no_other(cluster, source):
    """A copy of each Pod is tied to each node, so that every node is tried."""
    pods = []
    for number, (need, _) in enumerate(NEEDS):
        text = json.dumps(pod("job", {"gpus": 1, "accelerator": need}, cluster if source == "inventory" else None))
        for node in NODES:
            pods.append(json.loads(text))
            pods[-1]["metadata"]["name"] = f"{source}-{number}-{node}"
            pods[-1]["spec"]["nodeSelector"] = {"kubernetes.io/hostname": node}
    landed = iter(schedule(pods))
    found = [" ".join(filter(None, [next(landed) for _ in NODES])) for _ in NEEDS]
    assert found == [nodes for _, nodes in NEEDS]


def test_an_untouched_pod_finds_its_node(cluster):
    pods = [
        pod("large", {"gpus": 2, "accelerator": {"min_mem": 70}}, cluster),
        pod("small", {"accelerator": "1g.6gb"}, cluster),
    ]
    assert schedule(pods) == ["h100", "sliced"]


def checked(manifest):
    return json.loads(kubectl("create", "--dry-run=server", "--filename", "-", "-o", "json", given=manifest))


def test_sizes_are_read_as_they_were_meant():
    tool = {"cores": 1.5, "mem": 0.5, "gpus": 2, "walltime": "4h"}
    accepted = checked(pod("toolshed.example.org/repos/ann/repo/BWA_mem/1.2+galaxy0", tool, {"queue": "default"}))
    amounts = {"cpu": "1500m", "memory": "512Mi", "nvidia.com/gpu": "2"}
    assert accepted["spec"]["containers"][0]["resources"] == {"limits": amounts, "requests": amounts}
    assert (accepted["metadata"]["name"], accepted["spec"]["activeDeadlineSeconds"]) == ("bwa-mem", 14400)


@pytest.mark.parametrize("name", ONE_LINE_NAMES + BROKEN_LINE_NAMES[:1])
def test_an_awkward_name_stays_text_or_is_refused(name):
    accepted = checked(pod(name, {"env": [{"name": "NOTE", "value": literal(name)}]}))
    assert accepted["metadata"]["annotations"]["allot/tool"] == name
    # The kubelet turns `$$` into `$`, and would expand a bare `$(`.
    value = accepted["spec"]["containers"][0]["env"][0]["value"]
    assert value.replace("$$", "$") == name
    assert "$(" not in value.replace("$$", "")
    assert is_refused(decide("kubernetes", {}, {"queue": literal(name)}))
    node = {"gpus": 1, "gpu_model": "T4", "gpu_type": name}
    assert is_refused(decide("kubernetes", {"accelerator": "T4"}, {"nodes": [node]}))
