"""Starts each target's corpus from the project's own examples and test cases."""

import base64
import hashlib
import itertools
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


SEEDS = {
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
        *texts("tests/lint/*.xml", "docs/tools/site/*.json"),
        "\f".join(texts("docs/tools/site/fold.xml", "docs/tools/site/macros.xml")),
        "tools: [{name: fold, owner: lab}]",
    ],
    "links": [WORKSPACE, "v1." + base64.urlsafe_b64encode(zlib.compress(WORKSPACE.encode())).decode().rstrip("=")],
}

for target, seeds in SEEDS.items():
    folder = ROOT / "fuzz" / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        (folder / hashlib.sha1(seed.encode()).hexdigest()).write_text(seed, "utf-8")
