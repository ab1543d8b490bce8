"""Writes versions.json: groups of equal version texts, lowest first, as Galaxy orders them. Needs galaxy-tool-util."""

import itertools
import json
import random
from pathlib import Path

from galaxy.tool_util.version import parse_version

WRITTEN = [
    *(
        "1",
        "1.0",
        "1.0.0",
        "01.00",
        "v1.0",
        " 1.0 ",
        "1.9",
        "1.10",
        "2!0.1",
        "1.0.dev",
        "1.0a1.dev2",
        "1.0-1",
        "1.0_r3",
    ),
    *("1.1.11", "1.1.11+galaxy0", "1.1.11+galaxy1", "1.1.11+galaxy10", "1.1.11+galaxy2", "1.1.11+Galaxy2", "1.1.11+2"),
    *("2.3.4.3+galaxy0+x", "0.7.17.4b5", "2022-05-01", "1.0-beta-x", "latest", "", "@TOOL_VERSION@+galaxy0", "1.0 b"),
    *("1.0+", "1..0", "1.0a.", "1.0+123456789012345678901234", "123456789.x", "99999999.x", "1.0é"),
]
PIECES = [
    "0",
    "1",
    "2",
    "10",
    ".",
    ".",
    ".0",
    ".1",
    "-",
    "_",
    "+",
    "a",
    "b",
    "rc",
    "c",
    "pre",
    "post",
    "dev",
    "r",
    "x",
    "!",
]

if __name__ == "__main__":
    draw = random.Random(1)
    made = {draw.choice("012") + "".join(draw.choices(PIECES, k=draw.randint(0, 5))) for _ in range(900)}
    ordered = sorted(sorted(made | set(WRITTEN)), key=parse_version)
    groups = [list(group) for _, group in itertools.groupby(ordered, key=parse_version)]
    Path(__file__).with_name("versions.json").write_text(json.dumps(groups) + "\n")
