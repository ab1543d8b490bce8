"""Makes `sacct` and `sinfo` output for a busy cluster of 1,000 nodes: python queue_history.py FOLDER JOBS [BACKLOG]"""

import random
import sys
from pathlib import Path

NODES = """\
NODELIST|PARTITION|CPUS|MEMORY|GRES|AVAIL_FEATURES|TIMELIMIT
c[001-800]|cpu|32|128000|(null)|(null)|2-00:00:00
m[001-100]|cpu|64|512000|(null)|(null)|2-00:00:00
g[001-100]|gpu|32|256000|gpu:a100:4|(null)|2-00:00:00
"""
#: For each partition, what runs out first: cores, and GPUs.
CAPACITY = {"cpu": 800 * 32 + 100 * 64, "gpu": 400}


def write(folder, jobs, backlog=0):
    """Few jobs are alike. With a `backlog`, so many come at once and the rest as fast as the cluster can take them."""
    chance, kinds = random.Random(1), []
    for number in range(20_000):
        gpus = chance.choice([1, 1, 2, 4]) if number % 25 == 0 else 0
        cores, nodes = 4 * gpus or chance.choice([1, 2, 4, 4, 8, 8, 16, 32]), 4 if number % 100 == 1 else 1
        mem, seconds = nodes * cores * chance.randint(1000, 3900), min(int(chance.lognormvariate(7.5, 1)), 40_000)
        tres = f"cpu={cores * nodes},mem={mem}M,node={nodes}" + (f",gres/gpu={gpus}" if gpus else "")
        kinds.append(("gpu" if gpus else "cpu", (gpus or cores * nodes) * seconds, seconds, tres))
    busiest = max(sum(kind[1] for kind in kinds if kind[0] == name) / has for name, has in CAPACITY.items())
    gap = busiest / len(kinds) / (0.99 if backlog else 0.85)
    (folder / "sinfo.txt").write_text(NODES)
    with (folder / "sacct.psv").open("w") as file:
        file.write("JobID|JobName|User|Partition|State|Submit|ElapsedRaw|TimelimitRaw|ReqTRES\n")
        for number in range(jobs):
            partition, _, seconds, tres = chance.choice(kinds)
            submitted, minutes = 1_750_000_000 + int(max(0, number - backlog) * gap), seconds // 60 * 3 + 5
            who = f"tool{number % 300}|user{number % 701}|{partition}"
            file.write(f"{number}|{who}|COMPLETED|{submitted}|{seconds}|{minutes}|{tres}\n")


if __name__ == "__main__":
    write(Path(sys.argv[1]), *map(int, sys.argv[2:]))
