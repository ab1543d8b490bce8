"""Lets the rules size each job of a Snakemake workflow. Call :func:`size_jobs` at the end of the Snakefile."""

import getpass
import math
import os
import shlex
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.logging import logger

from .errors import AllotError, RenderError
from .rules import Document, Rules, load
from .sources import Source

Resources = dict[str, Any]

#: Snakemake's resources for sbatch's options. An option that has none goes in `slurm_extra`.
RESOURCE_OF = {"partition": "slurm_partition", "account": "slurm_account", "qos": "qos", "constraint": "constraint"}
#: Snakemake finds its jobs and their logs by these, and lays their tasks out itself.
SNAKEMAKES_OWN = ("job-name", "comment", "output", "error", "export", "nodes", "ntasks")
BESIDE_THE_POINT = ("accelerator-unchecked",)


def size_jobs(workflow: Any, sources: Source | Sequence[Source], *, variables: Mapping[str, Any] | None = None) -> None:
    """Has the rules decide each job of the Snakefile so far, but for local ones. Paths lead from the work folder."""
    try:
        sizer = _Sizer(load(sources, variables=variables, reload_every=None))
    except AllotError as error:
        raise WorkflowError(f"allot: {error}") from None
    for rule in workflow.rules:
        rule.expand_resources = partial(sizer.expand, rule, rule.expand_resources)
    add_rule = workflow.add_rule

    def add_late_rule(*arguments: Any, **keywords: Any) -> Any:
        sizer.warn("a rule that comes after `size_jobs` is not sized; move that call to the end")
        return add_rule(*arguments, **keywords)

    workflow.add_rule = add_late_rule


class _Sizer:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        #: Rules that change nothing. What they give a job is what it asked for, in the same words.
        self._neutral = load({"destinations": {"unchanged": {}}}, reload_every=None)
        self._said: set[str] = set()

    def warn(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            logger.warning(f"allot: {message}")

    def expand(self, rule: Any, expand: Any, wildcards: Any, inputs: Any, attempt: int, **keywords: Any) -> Any:
        own = expand(wildcards, inputs, attempt, **keywords)
        # Snakemake's own `is_local` holds for every rule in a dry run, and in a job's own process.
        if rule.norun or rule.is_template_engine or (rule.group is None and rule.name in rule.workflow._localrules):
            return own
        sizes = [_size(rule, file) for file in inputs]
        resources = dict(own.items())
        job = _document(rule.name, resources, dict(wildcards or {}), attempt)
        job["inputs"] = [{"name": str(file), "size": size or 0} for file, size in zip(inputs, sizes, strict=True)]
        try:
            _apply(resources, *self._decide(rule.name, job))
        except RenderError as error:
            # Snakemake asks again once the inputs have been made.
            if None not in sizes:
                raise WorkflowError(f"allot: {error}", rule=rule) from None
        most = [rule.workflow.resource_settings.max_threads, rule.workflow.global_resources.get("_cores")]
        resources["_cores"] = min([resources["_cores"], *(getattr(each, "value", each) or math.inf for each in most)])
        return type(own)(fromdict=resources)

    def _decide(self, name: str, job: Document) -> tuple[Document, Collection[str]]:
        """Returns sbatch's options, and which of them the rules changed."""
        # The job's own process decides again, and must come to the same.
        neutral = self._neutral.render(job, "slurm", random=False, lossy=True)
        decision = self._rules.decide(job, random=False)
        # With no `nodes`, Slurm cannot be told a card's type, but Snakemake passes the job's own on.
        is_own_choice = decision.get("accelerator") == neutral["decision"].get("accelerator") and "fit" not in decision
        settings = {"lossy": True} if is_own_choice and "accelerator" in decision else {}
        decided = self._rules.render(job, "slurm", random=False, **settings)
        for warning in decision.get("warnings", []) + ([] if settings else decided["warnings"]):
            if warning["code"] not in BESIDE_THE_POINT:
                self.warn(f"rule {name}: {warning['message']}")
        new, old = decided["data"], neutral["data"]
        changed = {option for option in {*new, *old} if new.get(option) != old.get(option)}
        # The partitions of the rules' `nodes` only say where the job can run.
        if "queue" not in decision and job["request"].get("partition") in new.get("partition", "").split(","):
            changed.discard("partition")
        return new, changed - {*SNAKEMAKES_OWN}


def _size(rule: Any, file: Any) -> int | None:
    """None if the file is still to be made."""
    if file.is_storage:
        return int(rule.workflow.async_run(file.size())) if rule.workflow.async_run(file.exists()) else None
    if os.path.isdir(file):
        paths = (os.path.join(folder, name) for folder, _, names in os.walk(file) for name in names)
        return sum(os.path.getsize(path) for path in paths if os.path.exists(path))
    return os.path.getsize(file) if os.path.exists(file) else None


def _number(value: object) -> int | None:
    """What depends on a missing input is text for now."""
    return value if isinstance(value, int) and value > 0 else None


def _gpus(resources: Resources) -> tuple[int | None, str | None]:
    name, *parts = str(resources.get("gres") or "").split(":")
    if name == "gpu":
        return (int(parts.pop()) if parts and parts[-1].isdecimal() else 1), (parts[0] if parts else None)
    model = resources.get("gpu_model")
    return _number(resources.get("gpu")) or (1 if model else None), model


def _document(name: str, resources: Resources, wildcards: dict[str, str], attempt: int) -> Document:
    gpus, model = _gpus(resources)
    each_gpu = (_number(resources.get("cpus_per_gpu")) or 0) * (gpus or 0)
    cores = _number(resources.get("cpus_per_task")) or each_gpu or resources["_cores"]
    tasks, nodes = _number(resources.get("tasks")), _number(resources.get("nodes"))
    on_a_node = _number(resources.get("tasks_per_node")) or math.ceil((tasks or 1) / (nodes or 1))
    # Snakemake gives these to sbatch as they are, which reads them as MiB.
    mem = (_number(resources.get("mem_mb_per_cpu")) or 0) * cores * on_a_node or _number(resources.get("mem_mb"))
    minutes, account = _number(resources.get("runtime")), resources.get("slurm_account")
    request = {
        "cores": cores,
        "mem": mem and mem / 1024,
        "gpus": gpus,
        "accelerator": model and {"models": [model]},
        "walltime": minutes and minutes * 60,
        "tasks": tasks or (on_a_node * (nodes or 1) if on_a_node > 1 else None),
        "nodes": nodes,
        "partition": resources.get("slurm_partition"),
        "account": account,
    }
    return {
        "tool": {"id": name},
        "user": {"email": getpass.getuser(), "roles": [str(account)] if account else []},
        "request": {key: value for key, value in request.items() if value},
        "params": {"attempt": attempt, "wildcards": wildcards},
    }


def _apply(resources: Resources, options: Document, changed: Collection[str]) -> None:
    def drop(*names: str) -> None:
        for name in names:
            resources.pop(name, None)

    for option in sorted(changed):
        value = options.get(option)
        if option == "cpus-per-task":
            drop("cpus_per_task", "cpus_per_gpu")
            resources["_cores"] = int(value or 1)
        elif option == "time":
            drop("runtime")
            if value:
                days, hours, minutes, seconds = map(int, value.replace("-", ":").split(":"))
                resources["runtime"] = (days * 24 + hours) * 60 + minutes + (seconds > 0)
        elif option in ("gres", "gpus"):
            _apply_gpus(resources, options.get("gres") or (options.get("gpus") and f"gpu:{options['gpus']}"))
        elif option == "constraint" and value and resources.get(option):
            resources[option] = f"({resources[option]})&({value})"
        elif option in RESOURCE_OF and value:
            resources[RESOURCE_OF[option]] = value
        elif option != "mem" and value:
            written = f"--{option}" if value is True else f"--{option}={shlex.quote(str(value))}"
            resources["slurm_extra"] = f"{resources.get('slurm_extra', '')} {written}".strip()
    # Memory by the core would follow a new count of cores.
    if "mem" in options and ("mem" in changed or ("cpus-per-task" in changed and "mem_mb_per_cpu" in resources)):
        drop("mem_mb_per_cpu")
        mebibytes = int(options["mem"].removesuffix("M"))
        resources.update(mem_mb=mebibytes, mem_mib=math.floor(mebibytes / 1.048576), mem=f"{mebibytes} MB")


def _apply_gpus(resources: Resources, gres: str | None) -> None:
    """A new count of GPUs keeps the job's own type."""
    own_model = _gpus(resources)[1]
    for name in ("gpu", "gpu_model", *(["gres"] if str(resources.get("gres")).startswith("gpu") else [])):
        resources.pop(name, None)
    if not gres:
        return
    name, *model, count = gres.split(":")
    model = model or ([own_model] if own_model and name == "gpu" else [])
    if name == "gpu" and (_number(resources.get("nodes")) or 1) == 1:
        resources.update(gpu=int(count), **({"gpu_model": model[0]} if model else {}))
    else:
        resources["gres"] = ":".join([name, *model, count])
