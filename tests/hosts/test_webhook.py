"""The real API server calls the webhook, as the manual installs it, and the real scheduler places the Pods."""

import json
import os
import random
import re
import shutil
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from ssl import _create_unverified_context

import pytest
import yaml

ROOT = Path(__file__).parents[2]
INSTALL, TRY = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/schedulers/kubernetes.md").read_text(), re.DOTALL)
PODS = int(os.environ.get("ALLOT_PODS", "40"))
GPU = "nvidia.com/gpu"
UNITS = {"m": 1e-3, "": 1, "k": 1e3, "M": 1e6, "G": 1e9, "Ki": 2**10, "Mi": 2**20, "Gi": 2**30}
LOOSE = "roles: {students: {max_gpus: 100}}\ndestinations: {cluster: {runner: k8s}}\n"


def kubectl(line, given=None):
    return subprocess.run(f"kubectl {line}", shell=True, input=json.dumps(given), text=True, capture_output=True)


def get(line, given=None):
    ran = kubectl(f"{line} -o json", given)
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)


def until(test):
    deadline = time.monotonic() + 60
    while not (found := test()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


@pytest.fixture(scope="module")
def serving(tmp_path_factory):
    folder = tmp_path_factory.mktemp("webhook")
    shutil.copy(ROOT / "docs/samples/kubernetes/rules.yml", folder)
    shutil.copy(ROOT / "wasi-cli/hosts/kubernetes/allot.yaml", folder)
    env = {**os.environ, "IMAGE": "allot", "CONTROL_PLANE": "127.0.0.1/32"}
    subprocess.run(["bash", "-eo", "pipefail", "-c", INSTALL], cwd=folder, env=env, check=True)
    # No Pod runs here, so the Service's own address, which is on loopback, is listened on.
    address = f"{get('-n allot get service allot')['spec']['clusterIP']}:443"
    container = next(yaml.safe_load_all((folder / "allot.yaml").read_text()))["spec"]["template"]["spec"]["containers"][
        0
    ]
    line = " ".join(container["command"][1:] + container["args"]).replace("0.0.0.0:8443", address)
    for namespace in ("students", "free"):
        get(f"create namespace {namespace}")
    get("label namespace students allot/every-pod=")
    until(lambda: kubectl(TRY.removeprefix("kubectl").strip() + " --dry-run=server").returncode)

    @contextmanager
    def serve(rules=None, shadow=False):
        (folder / "rules.yml").write_text(rules or (ROOT / "docs/samples/kubernetes/rules.yml").read_text())
        words = [word for word in re.sub("/(rules|tls)/", "", line).split() if shadow or word != "--shadow"]
        log = (folder / "log").open("w")
        with (
            log,
            subprocess.Popen([os.environ["ALLOT"], *words], cwd=folder, stdout=subprocess.PIPE, stderr=log) as server,
        ):
            try:
                url = server.stdout.readline().decode().strip()
                assert urllib.request.urlopen(f"{url}/readyz", context=_create_unverified_context()).status == 200
                yield folder / "log"
            finally:
                server.kill()

    yield serve
    kubectl("delete mutatingwebhookconfiguration allot")


def pod(*containers, namespace="students", labels=None, **spec):
    listed = [{"name": f"c{index}", "image": "x", "resources": each} for index, each in enumerate(containers)]
    metadata = {"name": "p", "namespace": namespace, "labels": labels or {}}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": listed, **spec}}


def admitted(given):
    return get("create --dry-run=server -f -", given)


def random_pod(seed):
    draw = random.Random(seed)

    def resources():
        made = {"requests": {}, "limits": {}}
        for name, sizes in ("cpu", ["100m", "1", "1.5", "8"]), ("memory", ["64Mi", "1G", "3Gi", "50Gi"]):
            low, high = sorted(draw.choices(range(4), k=2))
            for kind, index in draw.sample([("requests", low), ("limits", high)], draw.randint(0, 2)):
                made[kind][name] = sizes[index]
        if draw.random() < 0.3:
            made["limits"][GPU] = draw.randint(1, 3)
        return made

    early = [
        {"name": f"i{index}", "image": "x", "resources": resources(), **draw.choice([{}, {"restartPolicy": "Always"}])}
        for index in range(draw.randint(0, 3))
    ]
    deadline = draw.choice([None, 60, 99999])
    return pod(*(resources() for _ in range(draw.randint(1, 3))), initContainers=early, activeDeadlineSeconds=deadline)


def peak(spec, kind, name):
    def amount(container):
        text = container["resources"].get(kind, {}).get(name, "0")
        digits, unit = re.fullmatch(r"([\d.]+)(\w*)", text).groups()
        return float(digits) * UNITS[unit] or (float("inf") if kind == "limits" and name != GPU else 0)

    sidecars = most = 0
    for container in spec.get("initContainers", []):
        most = max(most, sidecars + amount(container))
        sidecars += amount(container) if "restartPolicy" in container else 0
    return max(most, sidecars + sum(map(amount, spec["containers"])))


def test_the_manuals_pod_is_only_logged_in_shadow_and_then_lands_on_a_card_that_will_do(serving):
    for name, mib in ("small-card", "15360"), ("large-card", "40960"):
        room = {"cpu": "64", "memory": "256Gi", "pods": "110", GPU: "4"}
        labels = {f"{GPU}.memory": mib, "webhook": "yes"}
        spec = {"taints": [{"key": GPU, "effect": "NoSchedule"}]}
        node = {
            "metadata": {"name": name, "labels": labels},
            "spec": spec,
            "status": {"allocatable": room, "capacity": room},
        }
        get("create -f -", {"apiVersion": "v1", "kind": "Node", **node})
    with serving(shadow=True) as log:
        assert get("run shadow --image x --labels allot/tool=train")["spec"]["containers"][0]["resources"] == {}
        get("run miner --image x --labels allot/tool=mining")
        assert "would be refused: this cluster is for research" in log.read_text()
    with serving():
        told = kubectl(TRY.removeprefix("kubectl")).stderr.removeprefix("Warning: ").strip()
        assert told in (ROOT / "docs/schedulers/kubernetes.md").read_text()
        assert until(lambda: get("get pod model")["spec"].get("nodeName")) == "large-card"
        assert "this cluster is for research" in kubectl("run m --image x --labels allot/tool=mining").stderr
        assert get("run plain --image x")["spec"]["containers"][0]["resources"] == {}
        own = {"matchExpressions": [{"key": "webhook", "operator": "Exists"}]}
        affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [own]}}}
        joined = admitted(pod({}, namespace="free", labels={"allot/tool": "train"}, affinity=affinity))
        assert all(key in json.dumps(joined["spec"]["affinity"]) for key in ("webhook", "gpu.memory"))
        assert admitted(joined)["spec"] == joined["spec"]
    assert "failed calling webhook" in kubectl("run late --image x --labels allot/tool=train").stderr


def test_loose_rules_do_no_harm(serving):
    with serving(LOOSE):
        for seed in range(PODS):
            given = random_pod(seed)
            alone = admitted({**given, "metadata": {"name": "p", "namespace": "free"}})
            assert admitted(given)["spec"] == alone["spec"], seed


def test_there_is_no_way_round_strict_rules_and_a_second_call_changes_nothing(serving):
    with serving():
        for seed in range(PODS):
            made = admitted(random_pod(seed))
            for name, most in ("cpu", 2), ("memory", 4 * 2**30), (GPU, 1):
                assert (
                    peak(made["spec"], "requests", name) <= peak(made["spec"], "limits", name) + 1e-9 <= most + 2e-6
                ), seed
            assert made["spec"]["activeDeadlineSeconds"] <= 4 * 3600
            assert admitted(made)["spec"] == made["spec"], seed


def test_a_forged_note_a_resize_and_pod_level_sizes_get_nothing_more(serving):
    small, large = ({"limits": {"cpu": cores, "memory": "1Gi"}} for cores in ("1", "8"))
    with serving():
        forged = pod(large)
        forged["metadata"]["annotations"] = {"allot/asked": json.dumps({"resources": {"c0": small}, "deadline": 60})}
        assert peak(admitted(forged)["spec"], "limits", "cpu") == 2
        assert "spec.resources" in kubectl("create -f -", pod({}, resources=large)).stderr
        get(
            "create -f -",
            {**pod(small), "metadata": {"name": "q", "namespace": "students", "labels": {"allot/tool": "a"}}},
        )
        for cores, status in ("8", 1), ("2", 0):
            sizes = {kind: {"cpu": cores} for kind in ("requests", "limits")}
            patch = json.dumps({"spec": {"containers": [{"name": "c0", "resources": sizes}]}})
            assert kubectl(f"-n students patch pod q --subresource resize -p '{patch}'").returncode == status
        assert "cannot change" in kubectl("-n students label pod q allot/tool-").stderr
        get("-n students label pod q other=1")


def test_a_rule_that_builds_on_the_request_is_applied_once(serving):
    with serving("tools: {.*: {mem: job.request.mem * 2}}\ndestinations: {cluster: {runner: k8s}}\n"):
        once = admitted(pod({"requests": {"memory": "1Gi"}}))
        assert [peak(each["spec"], "requests", "memory") for each in (once, admitted(once))] == [2**31] * 2
