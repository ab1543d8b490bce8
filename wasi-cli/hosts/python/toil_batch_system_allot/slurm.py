"""Toil's Slurm batch system, with each job's sizes, GPUs and partition decided by allot's rules."""

import copy
import logging
import os
import shlex
from typing import Any

import allot
from toil.batchSystems.abstractBatchSystem import InsufficientSystemResources
from toil.batchSystems.slurm import SlurmBatchSystem

from .plan import Plan, Planner

log = logging.getLogger(__name__)


class Refused(InsufficientSystemResources):
    """Toil stops the workflow on this class of exception, and does not retry."""

    def __init__(self, job: Any, reason: str) -> None:
        super().__init__(job, "cores", details=[reason])

    def __str__(self) -> str:
        return f"The rules give the job {self.job_name} no place: {self.details[0]}"


class AllotSlurmBatchSystem(SlurmBatchSystem):
    class GridEngineThread(SlurmBatchSystem.GridEngineThread):
        def prepareSubmission(
            self,
            cpu: int,
            memory: int,
            walltime: int,
            jobID: int,
            command: str,
            jobName: str,
            job_environment: dict[str, str] | None = None,
            gpus: int | None = None,
        ) -> list[str]:
            """Toil writes the line, from the amounts that the rules leave it with."""
            boss: Any = self.boss
            plan: Plan = boss.plans.pop(jobID)
            line: list[str] = SlurmBatchSystem.GridEngineThread.prepareSubmission(
                self._following(plan),
                plan.cores or cpu,
                plan.memory or memory,
                walltime if plan.walltime is None else plan.walltime,
                jobID,
                command,
                jobName,
                {**(job_environment or {}), **plan.environment},
                gpus if plan.gpus is None else plan.gpus,
            )
            if plan.gpus:
                line.remove(f"--gres=gpu:{plan.gpus}")
            # Of two equal options, sbatch takes the later.
            added = plan.options.items()
            return line + [f"--{name}" if value is True else f"--{name}={value}" for name, value in added]

        def _following(self, plan: Plan) -> Any:
            """This thread, with those of the workflow's Slurm options that the rules have not overruled."""
            thread: Any = copy.copy(self)
            thread.boss = copy.copy(self.boss)
            config = thread.boss.config = copy.copy(self.boss.config)
            if plan.dropped:
                config.slurm_args = shlex.join(thread.boss.planner.arguments.without(plan.dropped))
            if plan.walltime is not None:
                config.slurm_time = None
            # Toil would else look for a partition of its own, and fail if it finds none.
            if partitions := plan.options.get("partition"):
                config.slurm_args = f"{config.slurm_args or ''} --partition={shlex.quote(partitions.split(',')[0])}"
            return thread

    def __init__(self, config: Any, maxCores: float, maxMemory: float, maxDisk: float) -> None:
        if not config.allot_rules:
            raise allot.LoadError("the allot_slurm batch system needs --allotRules or TOIL_ALLOT_RULES")
        self.planner = Planner(allot.load(config.allot_rules.split(os.pathsep)), config)
        #: By Toil's job id.
        self.plans: dict[int, Plan] = {}
        self._next: Plan | None = None
        super().__init__(config, maxCores, maxMemory, maxDisk)

    def check_resource_request(self, requirer: Any) -> None:
        """Toil calls this for each job that is bound for Slurm, just before it takes an id for it."""
        super().check_resource_request(requirer)
        try:
            self._next = self.planner.plan(requirer)
        except allot.RenderError as error:
            raise Refused(requirer, str(error)) from None
        for warning in self._next.warnings:
            log.warning("%s: %s", requirer.jobName, warning)

    def getNextJobID(self) -> int:
        job_id: int = super().getNextJobID()
        if self._next:
            self.plans[job_id], self._next = self._next, None
        return job_id

    @classmethod
    def add_options(cls, parser: Any) -> None:
        """Slurm's own options are added by its class, and apply here too."""
        parser.add_argument(
            "--allotRules",
            dest="allot_rules",
            env_var="TOIL_ALLOT_RULES",
            help=f"Rule files for the allot_slurm batch system, in load order, parted by '{os.pathsep}'.",
        )

    @classmethod
    def setOptions(cls, setOption: Any) -> None:
        super().setOptions(setOption)
        setOption("allot_rules")
