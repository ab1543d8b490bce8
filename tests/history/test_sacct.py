"""Advice from a real `sacct`, on jobs that really use memory, and the same jobs again with it in Slurm's plug-in.

It runs under with-accounting.sh, with JOB_SUBMIT naming the plug-in and ALLOT the command.
"""

import json
import os
import re
import subprocess
import time
import uuid
from pathlib import Path

import pytest

ALLOT, TESTBED = os.path.abspath(os.environ["ALLOT"]), Path(os.environ["TESTBED"])
DOCS = Path(__file__).parents[2] / "docs/plan/histories.md"
FIELDS = re.search(r"sacct -P .* -o (\S+)`", DOCS.read_text())[1]
MIB = 60
HOLD = f"perl -e '$x = q(a); $x x= {MIB} << 20; sleep 3'"
SITE = "destinations:\n  cluster: {runner: slurm}\n"
COPIES = 5
#: How many jobs each call of sbatch made.
submitted = []


def output(*words):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, cwd=TESTBED).stdout


def use_rules(*texts):
    paths = [TESTBED / f"rules{index}.yml" for index in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    rules = ", ".join(f'"{path}"' for path in paths)
    settings = f'return {{ command = {{ "{ALLOT}" }}, rules = {{ {rules} }}, deadline = 30 }}'
    (TESTBED / "allot_settings.lua").write_text(settings)


def submit(name, script, *options, copies=1):
    named = ["--job-name", name] if name else []
    array = [f"--array=1-{copies}"] if copies > 1 else []
    words = ["sbatch", "--parsable", "--output=/dev/null", "--mem=2G", *named, *array, *options, "--wrap", script]
    submitted.append(copies)
    return output(*words).strip()


def workload(copies, tag):
    """Each tool's job id. Names that an engine makes are new each time."""
    side_by_side = f"srun --overlap -n1 {HOLD} & srun --overlap -n1 {HOLD} & wait"
    return {
        "one": submit("one", HOLD, copies=copies),
        "tasks": submit("tasks", f"srun {HOLD}", "--ntasks=3", copies=copies),
        "steps": submit("steps", side_by_side, copies=copies),
        "greedy": submit("greedy", f"srun {HOLD}; true", "--mem=45M", copies=min(copies, 2)),
        "nf-LAB_ALIGN": submit(f"nf-LAB_ALIGN_({tag})", HOLD, copies=copies),
        "map": submit(str(uuid.uuid4()), HOLD, f"--comment=rule_map_wildcards_{tag}", copies=copies),
        "wrap": submit(None, HOLD, copies=copies),
    }


def finished(fields, *options):
    """What sacct prints once it has the end of every job and step."""
    for _ in range(600):
        # The database may learn of a job's end seconds before its start. Until then, the job is left out of a listing
        # by time, and its memory is 2^64 MiB.
        jobs = output("sacct", "-PnaX", "--units=M", "-o", "ReqMem").split()
        steps = output("sacct", "-Pna", "--units=M", "-o", "State,ReqMem")
        if len(jobs) == sum(submitted) and not re.search(r"RUNNING|PENDING|\d{20}", steps):
            return output("sacct", "-Pa", "-o", fields, *options)
        time.sleep(0.2)
    pytest.fail("the jobs did not end")


def advise(history, form):
    (TESTBED / "sacct.psv").write_text(history)
    return output(ALLOT, "advise", "rules0.yml", "--history", "sacct.psv", "--floor", "0", "--format", form)


def tools(history):
    return {tool["tool"]: tool for tool in json.loads(advise(history, "json"))["tools"]}


@pytest.fixture(scope="module")
def history():
    use_rules(SITE)
    workload(COPIES, "old")
    for name, last_words in {"signalled": "kill -9 $$", "passed_on": "exit 137", "failing": "exit 1"}.items():
        submit(name, f'[ "$SLURM_ARRAY_TASK_ID" = 1 ] && {last_words}; {HOLD}', copies=COPIES + 1)
    return finished(FIELDS)


def test_a_peak_is_that_of_all_tasks_and_steps_on_the_node(history):
    advice = tools(history)
    for name, processes in {"one": 1, "steps": 2, "tasks": 3}.items():
        assert advice[name]["action"] == "cut"
        assert processes * MIB <= 1024 * advice[name]["largest_peak"] <= processes * MIB + 50, name


def test_a_kill_stops_a_cut_and_an_ordinary_failure_does_not(history):
    advice = tools(history)
    actions = [advice[name]["action"] for name in ("failing", "signalled", "passed_on", "greedy")]
    assert actions == ["cut", "keep", "keep", "raise"]
    assert "signal" in advice["signalled"]["reason"] and "signal" in advice["passed_on"]["reason"]


def test_an_export_without_task_counts_cuts_no_job_that_used_srun(history):
    advice = tools(finished(FIELDS.replace(",NTasks", "").replace(",TRESUsageInTot", "")))
    assert [advice[name]["action"] for name in ("one", "tasks")] == ["cut", "keep"]
    assert "NTasks" in advice["tasks"]["reason"]


def test_the_next_jobs_get_the_advice_and_finish_in_it(history):
    use_rules(SITE, advise(history, "rules"))
    jobs = workload(1, "new")
    rows = [
        row.split("|") for row in finished("JobID,State,ReqMem", "--units=M", "-j", ",".join(jobs.values())).split("\n")
    ]
    assert {row[1] for row in rows[1:-1]} == {"COMPLETED"}
    given = {name: next(float(row[2].rstrip("Mn")) for row in rows if row[0] == job) for name, job in jobs.items()}
    assert given.pop("wrap") == 2048
    assert all(MIB < mebibytes < 512 for mebibytes in given.values()), given
