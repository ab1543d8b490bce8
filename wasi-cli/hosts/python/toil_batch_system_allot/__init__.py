"""Gives Toil the batch system ``allot_slurm``. Toil finds this package by its name."""

from typing import Any

from toil.batchSystems.registry import add_batch_system_factory


def _factory() -> Any:
    from .slurm import AllotSlurmBatchSystem

    return AllotSlurmBatchSystem


add_batch_system_factory("allot_slurm", _factory)
