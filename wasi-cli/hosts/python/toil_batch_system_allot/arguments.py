"""What Toil's ``--slurmArgs`` ask of Slurm on top of each job's own requirements."""

import argparse
import shlex

from toil.batchSystems.slurm import parse_slurm_time

#: Options that give a job more cores than Toil asks for.
SPREADING = ("ntasks", "ntasks-per-node", "nodes", "mincpus", "exclusive")
GPU_OPTIONS = ("gres", "gpus", "gpus-per-node", "gpus-per-task")
OTHERS = ("time", "partition", "constraint", "exclude")
SHORT = {"ntasks": "-n", "nodes": "-N", "gpus": "-G", "time": "-t", "partition": "-p", "constraint": "-C"}
SHORT["exclude"] = "-x"


def _split(words: list[str], names: tuple[str, ...]) -> tuple[dict[str, str], list[str]]:
    """The values of these options, and the other words."""
    parser = argparse.ArgumentParser(prog="--slurmArgs", add_help=False, allow_abbrev=False)
    for name in names:
        spellings = [f"--{name}", *filter(None, [SHORT.get(name)])]
        parser.add_argument(*spellings, dest=name, nargs="?", const="")
    found, rest = parser.parse_known_args(words)
    return {name: value for name, value in vars(found).items() if value is not None}, rest


def _last_count(text: str) -> int:
    """Of `4`, `a100:4` or the range `2-4`. A type alone is one card."""
    last = text.replace("-", ":").rsplit(":", 1)[-1]
    return int(last) if last.isdigit() else 1


class Arguments:
    def __init__(self, line: str | None) -> None:
        self._words = shlex.split(line or "")
        self.given = _split(self._words, (*SPREADING, *GPU_OPTIONS, *OTHERS))[0]
        self.nodes = self._count("nodes")
        self.tasks = self._count("ntasks") if "ntasks" in self.given else self.nodes * self._count("ntasks-per-node")
        self.least_cores = self.nodes * self._count("mincpus") if "mincpus" in self.given else 0
        # `--exclusive=user` keeps other users off the node, and gives the job no more.
        self.is_exclusive = self.given.get("exclusive") == ""
        self.walltime: int | None = parse_slurm_time(self.given["time"]) if "time" in self.given else None
        resources = [item for item in self.given.get("gres", "").split(",") if item]
        self._cards = [item for item in resources if item.split(":")[0] == "gpu"]
        self.other_resources = [item for item in resources if item not in self._cards]

    def _count(self, name: str) -> int:
        return _last_count(self.given.get(name, "1"))

    def _gpu_items(self, name: str) -> list[str]:
        if name == "gres":
            return [item.partition(":")[2] for item in self._cards]
        return self.given[name].split(",") if name in self.given else []

    def gpus(self, own: int) -> int:
        """The job's GPUs in all. For those of its own, Toil writes a ``--gres`` that replaces the one here."""
        each = {name: sum(map(_last_count, self._gpu_items(name))) for name in GPU_OPTIONS}
        per_node = max(own or each["gres"], each["gpus-per-node"])
        return max(per_node * self.nodes, each["gpus"], each["gpus-per-task"] * self.tasks)

    def gpu_type(self) -> str | None:
        items = (item.split(":")[0] for name in GPU_OPTIONS for item in self._gpu_items(name))
        return next((item for item in items if item and not item.isdigit()), None)

    def without(self, names: tuple[str, ...]) -> list[str]:
        return _split(self._words, names)[1]
