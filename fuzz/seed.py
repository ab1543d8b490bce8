"""Starts each target's corpus from the project's own examples and test cases."""

import base64
import hashlib
import itertools
import json
import re
import textwrap
import zlib
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parent.parent
WORKSPACE = '{"files": [{"name": "rules.yml", "text": "tools: {}"}], "job": "tool: a"}'


def texts(*patterns: str) -> list[str]:
    return [path.read_text("utf-8") for pattern in patterns for path in ROOT.glob(pattern)]


def values(key: str, *patterns: str) -> Iterator[str]:
    """The values of a YAML key, on its own line or in the block under it."""
    for text in texts(*patterns):
        lines = text.split("\n")
        for index, line in enumerate(lines):
            if found := re.fullmatch(rf"( *(?:- )?){key}: (.+)", line):
                block = itertools.takewhile(re.compile(rf" {{{len(found[1]) + 1}}}|$").match, lines[index + 1 :])
                yield textwrap.dedent("\n".join(block)) if found[2].startswith("|") else found[2]


def conversation(text: str) -> str:
    document = {"uri": "file://rules.yml", "version": 1}
    at = {"line": 6, "character": 8}
    params = {"textDocument": document, "position": at, "range": {"start": at, "end": at}}
    methods = "completion hover definition references documentSymbol inlayHint formatting codeAction"
    opening = {"method": "textDocument/didOpen", "params": {"textDocument": {**document, "text": text[:900]}}}
    requests = [{"id": 1, "method": f"textDocument/{method}", "params": params} for method in methods.split()]
    return "\n".join(map(json.dumps, [opening, *requests]))


SIZES = {"requests": {"cpu": "500m", "memory": "3Gi"}, "limits": {"cpu": "8", "nvidia.com/gpu": "2"}}
POD = {
    "metadata": {"labels": {"allot/tool": "gpu"}, "annotations": {}},
    "spec": {
        "containers": [{"name": "a", "resources": SIZES}, {"name": "b"}],
        "initContainers": [
            {"name": "c", "restartPolicy": "Always", "resources": SIZES},
            {"name": "d", "resources": SIZES},
        ],
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [{}]}}},
        "activeDeadlineSeconds": 60,
    },
}

SEEDS = {
    "sites": [
        *texts("docs/**/allot.yml"),
        "version: 1\nrules: [{file: allot.yml, at: [answers]}, {url: 'https://a/b', copy: rules.yml}]\n"
        "answers: {tools: {}}",
        "execution: {environments: {tpv_dispatcher: {tpv_config_files: [rules.yml], tpv_configs: [{tools: {}}]}}}",
        "<job_conf><destination id='d'><param id='tpv_config_files'>rules.yml</param></destination></job_conf>",
        "jobs: {rules: {local.yml: {tools: {a: {cores: 1}}}}}",
    ],
    "records": [
        '{"model_class": "Job", "tool_id": "a/1", "params": {"a": "{\\"b\\": 1}"}, "inputs": {}, "job_metrics": []}',
        "JobId=7 JobName=a\n UserId=ann(1) Account=b TimeLimit=1-02:00:00 NumNodes=2 NumCPUs=4 TRES=cpu=4,mem=8G",
        "# Galaxy Job 7\n\nProperty | Value\n--- | ---\nTool | a\n\n"
        "## Tool Parameters\n\nName | Settings\n--- | ---\na | 1",
        "#!/bin/sh\n#SBATCH -c 4 --mem=8G --gres=gpu:a100:2 -t 1-0\n",
    ],
    "pipelines": [
        "\f".join(texts(f"tests/hosts/pipeline/{name}", "tests/hosts/pipeline/main.nf"))
        for name in ("*.config", "conf/*")
    ],
    "admissions": [json.dumps(POD)],
    "cursors": [f"{text[:at]}\f{text[at:]}" for text in texts("examples/*/rules*.yml") for at in (200, 450, 700)],
    "messages": [conversation(text) for text in texts("examples/*/rules.yml")],
    **dict.fromkeys(["rules", "lint", "diff", "fmt"], texts("examples/*/rules*.yml")),
    "python": [
        *(line for text in texts("tests/python/lines/*") for line in text.split("\n")),
        *(program for text in texts("tests/python/programs/*") for program in text.split("\n---\n")),
        *values("python", "tests/probe/*.yml"),
    ],
    "rhai": [*values("rhai", "tests/probe/*.yml"), *values("(?:if|execute)", "examples/*/rules.rhai.yml")],
    "templates": [*texts("examples/*/*.j2"), "-n {cores:>4} {{a}} {job.id!r} {input_size * 2:.1f} \\N{DASH}"],
    "jobs": texts("examples/*/job.yml")
    + ['{"tool": "a/1.0", "inputs": [{"size": "2G"}], "request": {"walltime": "4h"}}'],
    "inventories": [*values("listing", "tests/inventory/*.yml")],
    "histories": [text[:3000] for text in texts("tests/history/samples/*")],
    "tools": [
        *texts("tests/lint/*.xml", "docs/samples/tools/site/*.json"),
        "\f".join(texts("docs/samples/tools/site/fold.xml", "docs/samples/tools/site/macros.xml")),
        "tools: [{name: fold, owner: lab}]",
    ],
    "links": [WORKSPACE, "v1." + base64.urlsafe_b64encode(zlib.compress(WORKSPACE.encode())).decode().rstrip("=")],
}

for target, seeds in SEEDS.items():
    folder = ROOT / "fuzz" / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        (folder / hashlib.sha1(seed.encode()).hexdigest()).write_text(seed, "utf-8")
