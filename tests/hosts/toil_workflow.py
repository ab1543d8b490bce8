"""A Toil workflow of one job, which asks for the GPU model in $MODEL and reports what it got."""

import os

from toil.common import Toil
from toil.job import Job


def report(job):
    return [os.environ.get(name) for name in ("CUDA_VISIBLE_DEVICES", "SLURM_CPUS_PER_TASK", "GREETING")]


if __name__ == "__main__":
    wanted = {"count": 1, "kind": "gpu", "model": os.environ["MODEL"]}
    with Toil(Job.Runner.getDefaultArgumentParser().parse_args()) as toil:
        print(*toil.start(Job.wrapJobFn(report, cores=1, memory="1Gi", disk="1M", accelerators=[wanted])))
