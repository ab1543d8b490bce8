"""Puts one of Toil's jobs to the rules, and works out what they changed of it."""

import getpass
import math
import random
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import allot

from .arguments import GPU_OPTIONS, SPREADING, Arguments

GIB = 2**30
#: Options by which Toil finds its jobs and their logs.
TOILS_OWN = ("job-name", "output", "error")
GPU_CHOICE = ("gres", "gpus")
#: Warnings that do not hold here: the environment is exported, and the output warns of a card that it cannot choose.
BESIDE_THE_POINT = ("env-not-written", "accelerator-unchecked")

#: sbatch's long options, with True for a bare flag.
Options = dict[str, Any]


@dataclass
class Plan:
    """What differs from Toil's own submission. None stands for an amount that stays as Toil has it."""

    cores: int | None = None
    #: Bytes.
    memory: int | None = None
    walltime: int | None = None
    gpus: int | None = None
    options: Options = field(default_factory=dict)
    #: Options to take out of --slurmArgs.
    dropped: tuple[str, ...] = ()
    environment: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


@cache
def node_sizes(partitions: str | None) -> list[tuple[int, int]]:
    """The cores and whole GiB of each kind of node, largest first."""
    chosen = ["--partition", partitions] if partitions else []
    listing = subprocess.check_output(["sinfo", "--Node", "--noconvert", "-ho", "%m %c", *chosen], text=True)
    sizes = {tuple(map(int, line.split())) for line in listing.splitlines()}
    return [(cores, max(1, mib // 1024)) for mib, cores in sorted(sizes, reverse=True)]


class Planner:
    def __init__(self, rules: allot.Rules, config: Any) -> None:
        self._rules = rules
        #: Rules that change nothing. What they give a job is what it asked for, in the same words.
        self._neutral = allot.load({"destinations": {"unchanged": {}}}, reload_every=None)
        self._config = config
        self.arguments = Arguments(config.slurm_args)

    def plan(self, job: Any) -> Plan:
        """Raises :class:`allot.RenderError` if the rules give the job no place."""
        seed, refusal = random.getrandbits(48), None
        for request, is_all_that_it_takes in self._requests(job, seed):
            try:
                decided, neutral = self._render(_document(job, request), seed)
            except allot.RenderError as error:
                refusal = error
            else:
                return self._compare(job, decided, neutral, is_all_that_it_takes)
        assert refusal
        raise refusal

    def _takes_all_memory(self, job: Any) -> bool:
        config = self._config
        return bool(config.slurm_default_all_mem and config.slurm_allocate_mem and "memory" not in job.requirements)

    def _own_partition(self, cores: float, gpus: int) -> str | None:
        """The one that the user named, in Toil's order."""
        config = self._config
        partition: str | None = (
            self.arguments.given.get("partition")
            or (config.slurm_gpu_partition if gpus else None)
            or (config.slurm_pe if cores > 1 else None)
            or config.slurm_partition
        )
        return partition

    def _requests(self, job: Any, seed: int) -> Iterator[tuple[allot.Document, bool]]:
        """All that Toil's own submission would take, and whether it can take no more than that.

        For a job that takes a whole node's memory or cores, that is the largest node's. Smaller nodes follow, for rules
        that refuse so much, and last the job's own size.
        """
        arguments, whole_memory = self.arguments, self._takes_all_memory(job)
        cores = max(
            job.cores if arguments.tasks == 1 else math.ceil(job.cores) * arguments.tasks, arguments.least_cores
        )
        request = {"cores": cores, "mem": job.memory / GIB * arguments.nodes}
        if walltime := arguments.walltime or self._config.slurm_time or job.walltime:
            request["walltime"] = walltime
        own = sum(accelerator["count"] for accelerator in job.accelerators)
        gpus = arguments.gpus(own)
        if own == gpus > 0:
            request["accelerator"] = [dict(accelerator) for accelerator in job.accelerators]
        elif gpus:
            request["accelerator"] = {**(job.accelerators[0] if own else {"kind": "gpu"}), "count": gpus}
        if not (whole_memory or arguments.is_exclusive):
            yield request, True
            return
        trial = self._rules.request(_document(job, request), seed=seed, render="slurm", settings={"lossy": True})
        partition = trial.get("rendered", {}).get("data", {}).get("partition") or self._own_partition(job.cores, own)
        sizes = node_sizes(partition)
        for index, (_, node_memory) in enumerate(sizes):
            most_cores = max(cores for cores, _ in sizes[index:])
            whole = {"cores": most_cores * arguments.nodes} if arguments.is_exclusive else {}
            yield request | whole | ({"mem": node_memory * arguments.nodes} if whole_memory else {}), index == 0
        yield request, False

    def _render(self, document: allot.Document, seed: int) -> tuple[allot.Reply, allot.Reply]:
        neutral = self._neutral.render(document, "slurm", random=False, lossy=True)
        reply = self._rules.request(document, seed=seed, render="slurm")
        decision = reply["decision"]
        # With no `nodes`, Slurm cannot be told the job's own choice of card. Toil would pass on the count, so do we.
        is_own_choice = decision.get("accelerator") == neutral["decision"].get("accelerator") and "fit" not in decision
        if "not_rendered" in reply and decision["status"] == "ok" and is_own_choice:
            reply = self._rules.request(document, seed=seed, render="slurm", settings={"lossy": True})
        if "rendered" not in reply:
            raise allot.RenderError(reply.get("not_rendered") or decision["message"], decision)
        return {"decision": decision, **reply["rendered"]}, neutral

    def _compare(self, job: Any, decided: allot.Reply, neutral: allot.Reply, is_all_that_it_takes: bool) -> Plan:
        arguments, decision, options = self.arguments, decided["decision"], dict(decided["data"])
        changed = {name for name in {*options, *neutral["data"]} if options.get(name) != neutral["data"].get(name)}
        if not is_all_that_it_takes:
            changed |= {"mem"} if self._takes_all_memory(job) else set()
            changed |= {"cpus-per-task"} if arguments.is_exclusive else set()
        plan = Plan(environment={item["name"]: str(item["value"]) for item in decision["env"] if "name" in item})
        warnings = decision.get("warnings", []) + decided["warnings"]
        plan.warnings = [each["message"] for each in warnings if each["code"] not in BESIDE_THE_POINT]

        spreading = [name for name in SPREADING if name in arguments.given]
        is_resized = "cpus-per-task" in changed or (arguments.nodes > 1 and changed & {"mem", *GPU_CHOICE})
        if is_resized and (arguments.tasks > 1 or arguments.least_cores or arguments.is_exclusive):
            plan.dropped += SPREADING
            plan.warnings.append(f"the rules size the job, so --{', --'.join(spreading)} of --slurmArgs is left out")
            changed |= {"cpus-per-task", *(("mem", "gres") if arguments.nodes > 1 else ())}
            changed |= {"gres"} if "gpus-per-task" in arguments.given else set()
        if "cpus-per-task" in changed:
            plan.cores = int(options.get("cpus-per-task", 1))
        if "mem" in changed and "mem" in options:
            plan.memory = int(options["mem"].removesuffix("M")) * 2**20
            if not self._config.slurm_allocate_mem:
                plan.warnings.append("the rules set its memory, but with --slurmAllocateMem off Slurm is not told")
        if "time" in changed:
            plan.walltime, plan.dropped = decision.get("walltime", 0), (*plan.dropped, "time")
        if changed & {*GPU_CHOICE}:
            plan.gpus, plan.dropped = math.ceil(decision["gpus"] or 0), (*plan.dropped, *GPU_OPTIONS)
            changed |= {*GPU_CHOICE}
            self._keep_own_resources(options)
        # The partitions of the rules' `nodes` only say where the job can run.
        own_partition = self._own_partition(plan.cores or job.cores, math.ceil(decision["gpus"] or 0))
        if "queue" not in decision and own_partition in options.get("partition", "").split(","):
            changed.discard("partition")
        for name, form in ("constraint", "({})&({})"), ("exclude", "{},{}"):
            if name in options and name in arguments.given:
                options[name] = form.format(arguments.given[name], options[name])
        left_to_toil = (*TOILS_OWN, "cpus-per-task", "mem", "time")
        plan.options = {name: value for name, value in options.items() if name in changed and name not in left_to_toil}
        return plan

    def _keep_own_resources(self, options: Options) -> None:
        """A new count of GPUs keeps the user's type, and whatever else their ``--gres`` asks for."""
        items, gpu_type = [item for item in options.get("gres", "").split(",") if item], self.arguments.gpu_type()
        if gpu_type and items and items[0].startswith("gpu:") and items[0].count(":") == 1:
            items[0] = items[0].replace(":", f":{gpu_type}:")
        if items := items + self.arguments.other_resources:
            options["gres"] = ",".join(items)


def _document(job: Any, request: allot.Document) -> allot.Document:
    params = {"unit": job.unitName, "display_name": job.displayName, "disk": job.disk, "preemptible": job.preemptible}
    return {"tool": {"id": job.jobName}, "user": getpass.getuser(), "request": request, "params": params}
