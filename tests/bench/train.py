"""Runs a command that records its own profile on made-up work of every kind: python train.py ALLOT

What is never run here is compiled for size, so each subcommand that can take long has a turn.
"""

import json
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

import editor
import generate
import history
import measure
import queue_history

HERE = Path(__file__).resolve().parent
ROWS = [["general", "queued", 3], ["gpu", "running", 40], ["high_memory", "running", 7]]


def allot(*words, stdin="/dev/null"):
    measure.run([sys.argv[1], *words], stdin, statuses=(0, 1))


def with_answers(number, line):
    answers = {"courses": ["rna"], "helpers.concurrent_job_count_for_tool": number % 41}
    job = {**json.loads(line), "answers": answers | ({"rows": ROWS} if number % 5 else {})}
    return json.dumps(job if number % 9 else {**job, "user": None, "request": {"cores": 900}}) + "\n"


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    (heavy, _), (rules, jobs) = generate.generate(folder / "heavy", is_heavy=True), generate.generate(folder)
    answered = folder / "answered.jsonl"
    answered.write_text("".join(with_answers(*each) for each in enumerate(jobs.read_text().splitlines())) * 8)
    for files in rules, heavy, [*rules, HERE / "live_site.yml"]:
        allot("decide", "--no-random", "--jobs", "-", *files, stdin=answered)
    for example in (HERE.parent.parent / "examples").glob("*/tests.yml"):
        allot("test", example)
    allot("lint", *rules)
    allot("diff", "--old", *rules, "--new", *heavy)
    editor.measure([sys.argv[1]], rules, folder)
    history.write(folder / "history.csv", 30_000)
    allot("advise", "--history", folder / "history.csv")
    queue_history.write(folder, 20_000, 2000)
    allot("simulate", "--history", folder / "sacct.psv", "--nodes", folder / "sinfo.txt")
    with subprocess.Popen([sys.argv[1], "serve", *rules, "--http", "0"], stdout=subprocess.PIPE) as server:
        url = server.stdout.readline().decode().strip() + "/v1/decide"
        for line in jobs.read_bytes().splitlines():
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, line).close()
        server.terminate()
