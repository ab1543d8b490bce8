"""Submits jobs to the Slurm of `WIDE=1 tests/schedulers/with-slurm.sh`, and says what they were given."""

import itertools
import json
import os
import re
import shlex
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

PLUGIN = Path(__file__).parents[2] / "wasi-cli/hosts/slurm/job_submit.lua"
NO_PLUGIN = "function slurm_job_submit() return slurm.SUCCESS end\nslurm_job_modify = slurm_job_submit\n"
#: Only keeps a job that can never start from hanging the tests.
PATIENCE = 150
AS_USER = {"user": "nobody", "group": "nogroup", "cwd": "/"}
#: What differs between two submissions of one job.
OF_THE_MOMENT = {"JobId", "SubmitTime", "LastSchedEval", "AllocNode:Sid", "StdOut", "StdErr", "Scheduler", "Reason"}
numbers = itertools.count()


def run(*words, **how):
    how = {"stdin": subprocess.DEVNULL, "timeout": PATIENCE, **how}
    return subprocess.run(words, capture_output=True, text=True, errors="replace", **how)


def fields(text):
    return dict(re.findall(r"(\S+?)=(\S*)", text.replace("gres/gpu", "gres:gpu")))


def shown(job):
    return fields(run("scontrol", "show", "job", job).stdout)


def use_rules(*texts, **settings):
    """With no rules, the plug-in is off."""
    bed = Path(os.environ["TESTBED"])
    paths = [bed / f"rules{index}.yml" for index in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    settings = {"command": [os.environ["ALLOT"]], "rules": paths, "deadline": 60, "pause": 0, **settings}
    table = ", ".join(f"{key} = {json.dumps(value, default=str)}" for key, value in settings.items())
    (bed / "allot_settings.lua").write_text(f"return [{table}]".replace("[", "{").replace("]", "}"))
    script = bed / "job_submit.lua"
    # The controller loads the script again once its time is a later second.
    later = max(time.time(), script.stat().st_mtime) + 1
    script.write_text(PLUGIN.read_text() if texts else NO_PLUGIN)
    os.utime(script, (later, later))


def inventory():
    listing = run("sinfo", "-N", "-o", "%N|%P|%c|%m|%G|%f|%l").stdout
    command = [os.environ["ALLOT"], "inventory", "-", "--destination", "cluster"]
    return run(*command, stdin=None, input=listing, check=True).stdout


def controller_log():
    return Path(os.environ["TESTBED"], "slurmctld.log").read_text(errors="replace")


def can_ever_run(line):
    """Slurm does not check that for a job that is held."""
    return run("sbatch", "--test-only", *shlex.split(line)[1:], "--wrap", "true").returncode == 0


def as_queued(line):
    """All that Slurm keeps of a job that is held, or `None` if it is refused."""
    program, *options = shlex.split(line)
    rest = ["--wrap", "true"] if program == "sbatch" else ["true"]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    # pytest's own variable names the test, and would differ.
    environment = {name: os.environ[name] for name in ("PATH", "SLURM_CONF")}
    with subprocess.Popen([program, "--hold", *options, *rest], text=True, env=environment, **pipes) as client:
        found = (re.search(r"(?:batch job|: job) (\d+)", said) for said in client.stdout)
        job = next((match[1] for match in found if match), None)
        if not job:
            return None
        record = {key: value for key, value in shown(job).items() if key not in OF_THE_MOMENT}
        for stored in Path(os.environ["TESTBED"]).glob(f"state/*/job.{job}/environment"):
            record["environment"] = sorted(stored.read_bytes()[4:].split(b"\0"))
        run("scancel", job)
        client.kill()
    return record


@dataclass
class Outcome:
    #: What the submitting command and the job printed.
    said: str
    #: `scontrol -d show job` from inside a step, if one started.
    report: str

    @property
    def is_refused(self):
        return bool(re.search(r"submission failed|Unable to allocate|submit/allocate failed", self.said))

    @property
    def job(self):
        return fields(self.report)

    @property
    def nodes(self):
        """The cores, MiB and GPUs on each node."""
        each = []
        for names, cpus, mem, gres in re.findall(r" Nodes=(\S+) CPU_IDs=(\S+) Mem=(\d+) GRES=(\S*)", self.report):
            gpus = sum(map(int, re.findall(r"(\d+)\(IDX", gres)))
            count = counted(names.partition("[")[2].rstrip("]") or "1")
            each += [{"cores": counted(cpus), "mem": int(mem), "gpus": gpus}] * count
        return each

    @property
    def tasks(self):
        """Slurm keeps room for `--ntasks-per-node` on each node."""
        on_node = int(self.job["NtasksPerN:B:S:C"].split(":")[0])
        return max(int(self.job["NumTasks"]), len(self.nodes) * max(on_node, 1))

    @property
    def minutes(self):
        days, _, clock = self.job["TimeLimit"].rpartition("-")
        hours, minutes, _ = map(int, clock.split(":"))
        return (int(days or 0) * 24 + hours) * 60 + minutes

    def total(self, amount):
        return sum(node[amount] for node in self.nodes)


def counted(ranges):
    return sum(int(part.split("-")[-1]) - int(part.split("-")[0]) + 1 for part in ranges.split(","))


def outcome(line):
    """Runs the job, with a step that asks for what the job's environment says."""
    program, *options = shlex.split(line)
    stem = Path(os.environ["TESTBED"], f"job{next(numbers)}")
    report, output = stem.with_suffix(".report"), stem.with_suffix(".out")
    step = ["sh", "-c", f'[ "$SLURM_PROCID" != 0 ] || scontrol -d show job "$SLURM_JOB_ID" >{report}']
    script = f"srun ${{SLURM_CPUS_PER_TASK:+-c $SLURM_CPUS_PER_TASK}} {shlex.join(step)}"
    rest = {"sbatch": ["-o", output, "--wrap", script], "salloc": ["sh", "-c", script], "srun": step}[program]
    # `timeout` lets srun and salloc withdraw a job that still waits.
    done = run("timeout", str(PATIENCE), program, *options, *rest, timeout=None)
    said = done.stdout + done.stderr
    if job := re.search(r"Submitted batch job (\d+)", said):
        deadline = time.monotonic() + PATIENCE
        while shown(job[1])["JobState"] in ("PENDING", "RUNNING"):
            if time.monotonic() > deadline:
                said += f"It did not end: {shown(job[1])['Reason']}"
                run("scancel", job[1])
                break
            time.sleep(0.3)
    said += output.read_text() if output.exists() else ""
    return Outcome(said, report.read_text() if report.exists() else "")
