"""Decides random jobs under random rule sets with allot and with TPV, and reports each difference.

    python tests/random_rules/compare.py --decisions 100000 -- target/release/allot

Run it with a Python that has TPV 3.3.0. Rule sets that differ are kept under --keep.
"""

import argparse
import json
import runpy
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from generate import Generator, Mapping

JOBS_A_SET = 50


def difference(theirs: Mapping, ours: Mapping) -> str | None:
    """allot's decisions have more keys than TPV's, and its sizes are never text."""
    for key, wanted in theirs.items():
        found = ours.get(key, "(missing)")
        is_size = key in ("cores", "mem", "gpus")
        if found != wanted if is_size else json.dumps(found) != json.dumps(wanted):
            return f"{key}: TPV {wanted!r}, allot {found!r} {ours.get('message', '')}"
    return None


def compare(
    oracle: Mapping, command: list[str], paths: list[str], jobs: list[Mapping], seen: Counter[str]
) -> list[str]:
    lines = "".join(json.dumps(job) + "\n" for job in jobs)
    arguments = [*command, "decide", "--no-random", "--jobs", "-", *paths]
    run = subprocess.run(arguments, input=lines, capture_output=True, text=True, check=False)
    try:
        mapper = oracle["load"](paths)
    except Exception as error:
        seen["rule sets that do not load"] += 1
        return [] if run.returncode == 2 else [f"only TPV refuses it: {error!r}"]
    if run.returncode != 0:
        return [f"only allot refuses it: {run.stderr}"]
    problems = []
    for job, line in zip(jobs, run.stdout.splitlines(), strict=True):
        # allot leaves nothing behind for the next job, where TPV keeps what rule code changed in place.
        mapper.global_context["seen"].clear()
        theirs: Any = json.loads(json.dumps(oracle["decide"](mapper, job), default=str))
        seen.update(["decisions", theirs["status"]])
        if (problem := difference(theirs, json.loads(line))) is not None:
            mapper = oracle["load"](paths)
            theirs = json.loads(json.dumps(oracle["decide"](mapper, job), default=str))
            problem = difference(theirs, json.loads(line))
            seen["decisions that TPV makes otherwise after earlier jobs"] += problem is None
        if problem is not None:
            problems.append(f"{problem}\n  job: {json.dumps(job)}")
    return problems


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "--oracle", default=str(Path(__file__).parents[1] / "tpv/oracle.py"), help="the file that drives TPV"
    )
    parser.add_argument("--decisions", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0, help="of the first rule set; each next one adds 1")
    parser.add_argument("--keep", type=Path, default=Path("target/random-rules"))
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    oracle = runpy.run_path(options.oracle)
    oracle["stand_in_for_the_server"]()
    seen = Counter[str]()
    while seen["decisions"] < options.decisions:
        seed = options.seed + seen["rule sets"]
        generator = Generator(seed)
        with tempfile.TemporaryDirectory() as folder:
            paths = []
            for layer, text in enumerate(generator.files()):
                paths.append(f"{folder}/{layer}.yml")
                Path(paths[-1]).write_bytes(text.encode())
            problems = compare(oracle, options.command, paths, [generator.job() for _ in range(JOBS_A_SET)], seen)
            if problems:
                shutil.copytree(folder, options.keep / str(seed), dirs_exist_ok=True)
                print(f"{options.keep / str(seed)}: {problems[0]}", flush=True)
        seen.update({"rule sets": 1, "differences": len(problems)})
        if seen["rule sets"] % 100 == 0:
            print(json.dumps(seen), file=sys.stderr, flush=True)
    print(json.dumps(seen))
    sys.exit(seen["differences"] > 0)


if __name__ == "__main__":
    main()
