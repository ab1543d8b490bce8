"""Times the Python package in seconds: python wheel_timing.py RULES... < jobs.jsonl"""

import json
import sys
import timeit

import allot

paths, jobs = sys.argv[1:], [json.loads(line) for line in sys.stdin]
# The first load, which compiles the engine unless it is cached, is not timed.
rules = allot.load(paths)


def decide_all():
    for job in jobs:
        rules.decide(job, random=False)


load = min(timeit.repeat(lambda: allot.load(paths), number=1, repeat=3))
print(json.dumps({"load": load, "each": min(timeit.repeat(decide_all, number=1, repeat=3)) / len(jobs)}))
