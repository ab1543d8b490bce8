"""Counts instructions with callgrind, and fails if a count is over 10% above the one on record.

Unlike a time, a count is the same on a busy machine. `--update` records the present ones.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import generate

RECORD = Path(__file__).with_name("instructions.json")
JOBS = 1000


def count(command, folder, jobs=""):
    callgrind = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={folder}/out", *command]
    ran = subprocess.run(callgrind, input=jobs, capture_output=True, text=True)
    if ran.returncode > 1 or ran.stdout.count("\n") < jobs.count("\n"):
        sys.exit(ran.stderr)
    return int(re.search(r"Collected : (\d+)", ran.stderr)[1])


def counts(allot, folder):
    for name, is_heavy in ("a decision on heavy rules", True), ("a decision", False):
        rules, jobs = generate.generate(folder / name, is_heavy=is_heavy)
        decide = [allot, "decide", "--no-random", "--jobs", "-", *rules]
        load = count(decide, folder)
        yield name, (count(decide, folder, "".join(jobs.read_text().splitlines(True)[:JOBS])) - load) // JOBS
    yield "a load", load
    yield "a lint", count([allot, "lint", *rules], folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("allot")
    parser.add_argument("--update", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        found = dict(counts(options.allot, Path(scratch)))
    if options.update:
        RECORD.write_text(json.dumps(found, indent=2) + "\n")
    recorded = json.loads(RECORD.read_text())
    for name, number in found.items():
        print(f"{name:<28}{number:>15,} instructions, {number / recorded[name] - 1:+.1%} on the record")
    if any(number > 1.1 * recorded[name] for name, number in found.items()):
        sys.exit("That is over 10% more. If it is meant, run `cargo xtask test instructions` with ALLOT_UPDATE=1.")
