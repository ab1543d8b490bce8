"""Toil's Slurm batch system, with each job's sizes, GPUs and partition decided by allot's rules."""

import getpass
import logging
import os
from typing import Any

import allot
from toil.batchSystems.abstractBatchSystem import InsufficientSystemResources
from toil.batchSystems.slurm import SlurmBatchSystem

log = logging.getLogger(__name__)

GIB = 2**30


class Refused(InsufficientSystemResources):
    """Toil stops the workflow on this class of exception, and does not retry."""

    def __init__(self, job: Any, reason: str) -> None:
        super().__init__(job, "cores", details=[reason])

    def __str__(self) -> str:
        return f"The rules give the job {self.job_name} no place: {self.details[0]}"


def document(job: Any) -> allot.Document:
    request = {"cores": job.cores, "mem": job.memory / GIB}
    if job.walltime:
        request["walltime"] = job.walltime
    if job.accelerators:
        request["accelerator"] = [dict(accelerator) for accelerator in job.accelerators]
    params = {"unit": job.unitName, "display_name": job.displayName, "disk": job.disk, "preemptible": job.preemptible}
    return {"tool": {"id": job.jobName}, "user": getpass.getuser(), "request": request, "params": params}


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
            boss: Any = self.boss
            options, environment = boss.decided.pop(jobID)
            # Toil picks a GPU partition only when given a count, for which it also writes an untyped --gres.
            gpus = 1 if options.keys() & {"gres", "gpus"} else None
            line: list[str] = super().prepareSubmission(
                cpu, memory, walltime, jobID, command, jobName, {**(job_environment or {}), **environment}, gpus
            )
            line = [argument for argument in line if argument != "--gres=gpu:1"]
            # Of two equal options, sbatch takes the later.
            return line + [f"--{name}" if value is True else f"--{name}={value}" for name, value in options.items()]

    def __init__(self, config: Any, maxCores: float, maxMemory: float, maxDisk: float) -> None:
        if not config.allot_rules:
            raise allot.LoadError("the allot_slurm batch system needs --allotRules or TOIL_ALLOT_RULES")
        self._rules = allot.load(config.allot_rules.split(os.pathsep))
        #: By Toil's job id: sbatch's options and the job's environment.
        self.decided: dict[int, tuple[dict[str, Any], dict[str, str]]] = {}
        self._next: tuple[dict[str, Any], dict[str, str]] | None = None
        super().__init__(config, maxCores, maxMemory, maxDisk)

    def check_resource_request(self, requirer: Any) -> None:
        """Toil calls this for each job that is bound for Slurm, just before it takes an id for it."""
        super().check_resource_request(requirer)
        try:
            rendered = self._rules.render(document(requirer), "slurm")
        except allot.RenderError as error:
            raise Refused(requirer, str(error)) from None
        decision = rendered["decision"]
        for warning in decision.get("warnings", []) + rendered["warnings"]:
            if warning["code"] != "env-not-written":
                log.warning("%s: %s", requirer.jobName, warning["message"])
        environment = {item["name"]: str(item["value"]) for item in decision["env"] if "name" in item}
        self._next = {name: value for name, value in rendered["data"].items() if name != "job-name"}, environment

    def getNextJobID(self) -> int:
        job_id: int = super().getNextJobID()
        if self._next:
            self.decided[job_id], self._next = self._next, None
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
