"""Fails unless `allot advise` meets its targets on held-out jobs, as an outside scorer measures them.

check_scores.py FOLDER COMMAND...

FOLDER holds the real histories and `score.py`. A history of steady tools is generated here.
"""

import csv
import importlib
import os
import random
import sys
import tempfile
from pathlib import Path

GIB = 2**30

# History, percentage of jobs fitted on, baseline, largest share of the baseline's cost, largest share failing.
TARGETS = [
    ("usegalaxy-org-day", 70, "requested", 0.90, 0.02),
    ("usegalaxy-org-day", 30, "requested", 1.05, 1.0),
    ("galaxy-k8s-bench", 70, "requested", 0.95, 0.04),
    ("mgnify-assembly", 70, "max+5%", 0.50, 0.04),
    ("steady", 70, "max+5%", 1.10, 0.01),
]


def write_steady(path: Path) -> None:
    """Tools whose peaks vary by a few percent, from 12 to 300 jobs each, which ask for 1.5 to 16 times their need."""
    chance = random.Random(1)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            ["tool", "submitted", "input_bytes", "peak_mem_bytes", "requested_mem_bytes", "runtime_seconds", "state"]
        )
        for tool in range(40):
            need, scatter = chance.uniform(1, 40) * GIB, chance.uniform(0.01, 0.05)
            request = int(need * chance.choice([1.5, 2, 4, 16]))
            for _ in range(chance.choice([12, 30, 100, 300])):
                submitted, size = 1_750_000_000 + chance.randrange(30 * 86_400), chance.randrange(GIB)
                peak = int(need * chance.lognormvariate(0, scatter))
                writer.writerow([f"tool{tool}", submitted, size, peak, request, chance.randint(60, 7200), "ok"])


def main() -> int:
    folder = Path(sys.argv[1])
    command = [os.path.abspath(word) if os.path.isfile(word) else word for word in sys.argv[2:]]
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(folder))
    score = importlib.import_module("score")
    for unused in set(score.baselines.METHODS) - {target[2] for target in TARGETS}:
        del score.baselines.METHODS[unused]
    misses = 0
    with tempfile.TemporaryDirectory() as scratch:
        write_steady(Path(scratch, "steady.csv"))
        for name, fit, baseline, most_cost, most_failing in TARGETS:
            scores = score.measure(command, Path(scratch if name == "steady" else folder, f"{name}.csv"), fit, 1)
            cost, failing = scores["allot"][0] / scores[baseline][0], scores["allot"][1]
            is_met = cost <= most_cost and failing <= most_failing
            misses += not is_met
            print(
                f"{'ok    ' if is_met else 'MISSED'} {name:18} fit {fit}%: {cost:.3f} of {baseline} "
                f"(at most {most_cost:.2f}), {failing:.1%} fail (at most {most_failing:.0%})"
            )
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
