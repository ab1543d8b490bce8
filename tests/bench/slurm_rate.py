"""Times submissions to the Slurm of tests/schedulers/with-slurm.sh, with the plug-in off and on."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import generate

sys.path.append(str(Path(__file__).parent.parent / "hosts"))
from slurm_bed import run, use_rules

JOBS = 150


def seconds_a_job(rules):
    use_rules(*rules)
    started = time.perf_counter()
    for tool in generate.tool_ids(JOBS):
        run("sbatch", "--hold", "--job-name", f"{tool}/2.0", "--output=/dev/null", "--wrap", "true", check=True)
    taken = time.perf_counter() - started
    run("scancel", "--me")
    return taken / JOBS


with tempfile.TemporaryDirectory() as scratch:
    texts = [path.read_text() for path in generate.generate(Path(scratch), 1000)[0]]
off, on = map(statistics.median, zip(*((seconds_a_job([]), seconds_a_job(texts)) for _ in range(5)), strict=True))
print(f"{1 / off:.0f} submissions a second with it off, and {1 / on:.0f} with it on: {(on - off) * 1e3:.1f} ms a job")
