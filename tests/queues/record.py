#!/usr/bin/env python3
"""Runs a generated workload on a real Slurm, and keeps what `sinfo` and `sacct` print: record.py SHAPE [FOLDER]

It needs root, and what `cargo xtask test history` installs. The jobs only sleep, for about a quarter of an hour in all.
"""

import gzip
import math
import os
import random
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
EAGER = "batch_sched_delay=0,sched_interval=2,bf_interval=2,bf_resolution=2,bf_max_job_test=1000"
MORE_NODES = """
NodeName=DEFAULT Gres="" Sockets=1 ThreadsPerCore=1
NodeName=n[1-8] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[16841-16848] CoresPerSocket=16 RealMemory=64000
NodeName=fat1 NodeAddr=127.0.0.1 Port=16849 CPUs=48 CoresPerSocket=48 RealMemory=384000
AccountingStorageTRES=gres/gpu,gres/gpu:a100,gres/gpu:t4,gres/gpu:v100,gres/gpu:a100_1g.5gb,gres/shard
PartitionName=DEFAULT DefaultTime=5:00
PartitionName=all Nodes=n[1-8] MaxTime=30:00
PartitionName=front Nodes=n[1-3] MaxTime=5:00
PartitionName=mixed Nodes=n[1-3],fat1,cpu1 MaxTime=30:00
PartitionName=cards Nodes=gpu[1-2],w[1-2] MaxTime=30:00
"""
FIELDS = (
    "JobID,JobName,User,Account,Partition,State,Submit,Eligible,Start,End,Elapsed,Timelimit,NNodes,AllocCPUS,"
    "ReqMem,ReqTRES,AllocTRES,NodeList"
)


@dataclass
class Shape:
    partitions: str
    jobs: int
    seconds_between: float
    #: A name, a weight, the options, and the least and most seconds.
    tools: list
    #: How many times its run time a job asks for.
    caution: tuple = (1.2, 3)
    at_once: tuple = (1, 1)
    #: Empty for Slurm's own defaults, with which it backfills every 30 seconds.
    scheduler: str = EAGER


SHAPES = {
    # Jobs of many nodes and whole nodes, with a second partition over some of the same machines.
    "wide": Shape(
        "all,front",
        130,
        4.6,
        [
            ("climate", 4, "-p all -N6 -n6 -c16 --mem=32G", 30, 70),
            ("fluid", 10, "-p all -N3 -n3 -c12 --mem=24G", 30, 90),
            ("lattice", 8, "-p all -N2 -n2 -c4 --mem=8G --exclusive", 20, 70),
            ("mesh", 25, "-p all -c8 --mem=30G", 20, 90),
            ("plot", 30, "-p front -c2 --mem=4G", 5, 40),
        ],
    ),
    # Cards by type and by number, slices and shards, where cores and memory strand some of them.
    "cards": Shape(
        "cards",
        170,
        3.6,
        [
            ("any_card", 30, "-p cards -c6 --mem=20G --gres=gpu:1", 20, 80),
            ("hungry", 10, "-p cards -c4 --mem=60G --gres=gpu:1", 30, 90),
            ("four_cards", 5, "-p cards -c8 --mem=40G --gres=gpu:4", 30, 70),
            ("fold", 8, "-p cards -c8 --mem=64G --gres=gpu:a100:1", 30, 90),
            ("notebook", 20, "-p cards -c1 --mem=4G --gres=shard:3", 20, 90),
            ("slice", 5, "-p cards -c2 --mem=8G --gres=gpu:a100_1g.5gb:1", 10, 40),
            ("prepare", 12, "-p cards -c8 --mem=16G", 10, 40),
        ],
    ),
    # Workflows that submit many jobs at once with far too long a limit, on unlike nodes, with Slurm's defaults.
    "bursts": Shape(
        "mixed",
        330,
        38,
        [
            ("split", 30, "-p mixed -c4 --mem-per-cpu=2G", 10, 50),
            ("map", 30, "-p mixed -c12 --mem=40G", 20, 70),
            ("index", 8, "-p mixed -c8 --mem=150G", 30, 90),
            ("merge", 3, "-p mixed -c40 --mem=100G", 30, 60),
        ],
        caution=(4, 15),
        at_once=(5, 35),
        scheduler="",
    ),
    # A backlog that is all there at the start, with tight limits, and tasks that Slurm spreads as it likes.
    "backlog": Shape(
        "all",
        160,
        0.4,
        [
            ("tasks", 8, "-p all -n24 --mem-per-cpu=1G", 30, 80),
            ("single", 40, "-p all -c1 --mem=12G", 20, 110),
            ("half", 30, "-p all -c9 --mem=20G", 20, 110),
            ("whole", 10, "-p all -c16 --mem=60G", 30, 90),
        ],
        caution=(1.05, 1.3),
        scheduler="",
    ),
}


def submissions(name, shape):
    draw, clock, left = random.Random(name), 0.0, shape.jobs
    while left:
        for _ in range(min(left, draw.randint(*shape.at_once))):
            tool, _, options, least, most = draw.choices(shape.tools, [tool[1] for tool in shape.tools])[0]
            seconds = draw.randint(least, most)
            minutes = math.ceil(seconds * draw.uniform(*shape.caution) / 60)
            left -= 1
            yield clock, ["-J", tool, *options.split(), f"-t{minutes}", "--wrap", f"sleep {seconds}"]
        clock += draw.expovariate(1 / shape.seconds_between)


def output(*words):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def record(name, folder):
    shape = SHAPES[name]

    def nodes(form):
        return output("sinfo", "-N", "-p", shape.partitions, "-o", form)

    down = {line.split()[0] for line in nodes("%N %t").splitlines()[1:] if line.split()[1] != "idle"}
    for node in down:
        Path(os.environ["TESTBED"], f"spool.{node}").mkdir(exist_ok=True)
    daemons = [subprocess.Popen(["slurmd", "-D", "-N", node], stderr=subprocess.DEVNULL) for node in down]
    while set(nodes("%t").split()[1:]) != {"idle"}:
        time.sleep(1)
    (folder / "sinfo.txt").write_text(nodes("%N|%P|%c|%m|%G|%f|%l"))
    started = time.monotonic()
    for due, words in submissions(name, shape):
        time.sleep(max(0, started + due - time.monotonic()))
        output("sbatch", "-Q", "-o", "/dev/null", *words)
    while output("squeue", "-h"):
        time.sleep(3)
    time.sleep(10)  # slurmdbd hears of an end a little later.
    jobs = output("sacct", "-P", "-X", "-a", "-S", "now-1days", "-o", FIELDS)
    (folder / "sacct.psv.gz").write_bytes(gzip.compress(jobs.encode(), mtime=0))
    for daemon in daemons:
        daemon.terminate()


def main():
    if len(sys.argv) < 2 or sys.argv[1] not in SHAPES:
        sys.exit(f"{__doc__}\nThe shapes are {', '.join(SHAPES)}.")
    name = sys.argv[1]
    folder = Path(sys.argv[2]) if len(sys.argv) > 2 else HERE / name
    folder.mkdir(parents=True, exist_ok=True)
    if os.environ.get("IN_TESTBED"):
        return record(name, folder)
    scheduler = SHAPES[name].scheduler or "batch_sched_delay=3"
    settings = f"{MORE_NODES}SchedulerParameters={scheduler}\nJobAcctGatherFrequency=task=30"
    environment = os.environ | {"WIDE": "1", "LIMIT": "3000", "EXTRA_CONF": settings}
    words = [HERE.parent / "history/with-accounting.sh", sys.executable, __file__, *sys.argv[1:]]
    sys.exit(subprocess.run(words, env=environment, check=False).returncode)


if __name__ == "__main__":
    main()
