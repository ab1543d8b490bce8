"""Measures allot beside TPV in one run. `cargo xtask bench` builds what each part needs, and starts this.

allot's load is its whole process up to the first decision; TPV's leaves out its imports. allot's time a job includes
reading and writing the JSON, on one thread, and no two of its jobs are alike.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import editor as typist
import generate
import history
import measure
import queue_history
import service as http

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
TIMED_JOBS = 60_000
TPV_JOBS = 300

CYCLES = """\
global: {default_inherits: default}
tools:
  default:
    rules:
      - id: builds_cycles
        if: |
          ring = {"user": user, "items": []}
          ring["items"].append(ring)
          def again():
              return again, ring
          again() is None
"""


class Site:
    """A rule set and its jobs."""

    def __init__(self, rules, jobs):
        self.rules = rules
        self.jobs = [json.loads(line) for line in jobs.read_text().splitlines() if line.strip()]

    def varied(self, number):
        job = self.jobs[number % len(self.jobs)]
        grown = lambda size: size + number // len(self.jobs) if isinstance(size, int) else size  # noqa: E731
        inputs = [{**item, "size": grown(item.get("size", 0))} for item in job.get("inputs", [])]
        return {**job, "id": number + 1, "inputs": inputs}

    def file_of(self, count):
        path = options.scratch / f"{id(self)}-{count}.jsonl"
        if not path.exists():
            with path.open("w") as file:
                file.writelines(json.dumps(self.varied(number)) + "\n" for number in range(count))
        return path

    def stream(self, command, jobs="-"):
        return [*command, "decide", "--no-random", "--jobs", jobs, *self.rules]

    def load_and_each(self, command):
        load = measure.seconds(self.stream(command), 7, stdin=self.file_of(1))
        return load, (measure.seconds(self.stream(command), 3, stdin=self.file_of(TIMED_JOBS)) - load) / TIMED_JOBS

    def peak_mib(self):
        return measure.peaks_while_deciding(self.stream(native()), [self.file_of(1000).read_bytes()], [1000])[0]


@cache
def generated(tools):
    return Site(*generate.generate(options.scratch / f"site-{tools}", tools))


@cache
def site():
    return Site(options.rules, options.jobs) if options.rules else generated(options.tools)


def native():
    return [options.built / "allot"]


def under_wasi():
    return ["node", ROOT / "wasi-cli/run-wasi.mjs", ROOT / "dist/allot.wasm"]


def show(label, text):
    print(f"{label:<18} {text}", flush=True)


def show_beside_tpv(label, load, each):
    tpv_load, tpv_each = tpv()
    show(
        label, f"load {load * 1e3:.1f} ms ({tpv_load / load:.0f}x), {each * 1e6:.1f} us a job ({tpv_each / each:.0f}x)"
    )


@cache
def tpv():
    sample = options.scratch / "sample.jsonl"
    sample.write_text("".join(json.dumps(job) + "\n" for job in site().jobs[:: -(-len(site().jobs) // TPV_JOBS)]))
    oracle = [options.python, ROOT / "tests/tpv/oracle.py", "--time", *site().rules]
    asked = measure.run(oracle, sample, stdout=subprocess.PIPE)
    ours = measure.run(site().stream(native()), sample, stdout=subprocess.PIPE)
    # A comparison of speed means something only while both do the same work.
    pairs = [map(json.loads, pair) for pair in zip(asked.stdout.splitlines(), ours.stdout.splitlines(), strict=True)]
    alike = sum(all(decision.get(key) == value for key, value in theirs.items()) for theirs, decision in pairs)
    timing = json.loads(asked.stderr.splitlines()[-1])
    load, each = timing["load_s"], timing["decide_s"] / timing["jobs"]
    show("TPV", f"load {load * 1e3:.0f} ms, {each * 1e6:.0f} us a job; allot decides {alike} of {len(pairs)} alike")
    return load, each


def decide():
    show_beside_tpv("native", *site().load_and_each(native()))
    show("native memory", f"{site().peak_mib():.1f} MiB")


def heavy():
    load, each = Site(*generate.generate(options.scratch / "heavy", is_heavy=True)).load_and_each(native())
    show("heavy rules", f"load {load * 1e3:.1f} ms, {each * 1e6:.1f} us a job")


def service():
    command, seconds = [*native(), "serve", *site().rules], 30 if options.full else 5
    for rate, slow, peak in http.load(command, site().file_of(TIMED_JOBS // 3), options.scratch, seconds):
        show("HTTP", f"{rate:,.0f} decisions a second for {seconds} s, 99% within {slow}, in {peak:.1f} MiB")


def slurm():
    os.environ.update(ALLOT=str(native()[0]), JOB_SUBMIT=str(ROOT / "wasi-cli/hosts/slurm/job_submit.lua"))
    command = [ROOT / "tests/schedulers/with-slurm.sh", "python3", "-B", HERE / "slurm_rate.py"]
    show("Slurm plug-in", measure.run(command, stdout=subprocess.PIPE).stdout.strip())


def floor():
    command = [ROOT / "target/release/examples/json_only", *site().rules]
    reading, writing = map(float, measure.run(command, site().file_of(3000), stdout=subprocess.PIPE).stdout.split())
    show("JSON alone", f"{reading * 1e6:.2f} us to read a job, {writing * 1e6:.2f} us to write its decision")


def wasi():
    show_beside_tpv("WASI in Node.js", *site().load_and_each(under_wasi()))
    show("WASI lint", f"{measure.seconds([*under_wasi(), 'lint', *site().rules], 3, statuses=(0, 1)) * 1e3:.0f} ms")


def npm():
    (tarball,) = (ROOT / "dist").glob("allot-*.tgz")
    measure.run(["tar", "-xzf", tarball, "-C", options.scratch])
    command = ["node", HERE / "npm.mjs", options.scratch / "package/node.js", *site().rules]
    timing = json.loads(measure.run(command, site().file_of(TIMED_JOBS // 3), stdout=subprocess.PIPE).stdout)
    show_beside_tpv("npm", timing["load"], timing["each"])
    show("npm lint", f"{timing['lint'] * 1e3:.0f} ms")


def wheel():
    command = [ROOT / "target/hosts/alone/bin/python", HERE / "wheel_timing.py", *site().rules]
    timing = json.loads(measure.run(command, site().file_of(TIMED_JOBS // 10), stdout=subprocess.PIPE).stdout)
    show_beside_tpv("Python", timing["load"], timing["each"])


def lint():
    ours = measure.seconds([*native(), "lint", *site().rules], 5, statuses=(0, 1))
    theirs = measure.seconds([options.python, "-m", "tpv.commands.shell", "lint", *site().rules], 1, statuses=(0, 1))
    show("lint", f"{ours * 1e3:.0f} ms, and tpv lint {theirs:.1f} s ({theirs / ours:.0f}x)")


def threads():
    command = site().stream(native(), site().file_of(3 * TIMED_JOBS))
    one, every = measure.seconds([*command, "--threads", "1"], 2), measure.seconds(command, 2)
    show("threads", f"{3 * TIMED_JOBS:,} jobs: {one:.2f} s on one, {every:.2f} s on {os.cpu_count()} cores")


def scaling():
    sites = [generated(options.tools), generated(10 * options.tools)]
    small, large = ([*each.load_and_each(native()), each.peak_mib()] for each in sites)
    load, each, peak = (after / before for before, after in zip(small, large, strict=True))
    show("10x the tools", f"{each:.2f}x the time a job, {load:.1f}x the load, {peak:.1f}x the memory")


def memory():
    count = 10_000_000 if options.full else 200_000
    cycles = options.scratch / "cycles.yml"
    cycles.write_text(CYCLES)
    known = [tool.encode() for tool in generate.tool_ids(options.tools)]
    line = b'{"id":%d,"tool":"%s/2.%d","user":"user%d@lab.example.org","inputs":[{"size":%d}]}\n'
    kinds = count // 10
    lines = (line % (n + 1, known[n % kinds % len(known)], n % kinds, n % kinds, n) for n in range(count))
    command = [*generated(options.tools).stream(native()), cycles]
    early, late = measure.peaks_while_deciding(command, lines, [count // 20, count])
    show(
        "memory",
        f"{early:.1f} MiB after {count // 20:,} jobs, {late:.1f} MiB after {count:,} ({kinds:,} tool ids and users)",
    )


def diff():
    change = options.scratch / "change.yml"
    change.write_text("tools:\n  .*a/.*:\n    cores: 3\n  .*1x/.*:\n    cores: 3\n")
    most = 1_000_000 if options.full else 100_000
    for count in (most // 10, most):
        command = [*native(), "diff", "--jobs", site().file_of(count), "--old", *site().rules]
        taken, peak = measure.seconds_and_peak([*command, "--new", *site().rules, change], (0, 1))
        show("diff", f"{count:,} jobs in {taken:.1f} s and {peak:.1f} MiB")


def keystroke():
    for line in measure.run(
        ["node", ROOT / "web/tests/keystroke.js", *site().rules], stdout=subprocess.PIPE
    ).stdout.splitlines():
        show("playground", line)


def editor():
    for label, taken in zip(
        ("completion", "findings"), typist.measure(native(), site().rules, options.scratch), strict=True
    ):
        show(label, f"{statistics.median(taken) * 1e3:.0f} ms after a key, and at most {max(taken) * 1e3:.0f} ms")


def advise():
    rows, path = 10_000_000 if options.full else 500_000, options.scratch / "history.csv"
    history.write(path, rows)
    taken, peak = measure.seconds_and_peak([*native(), "advise", "--history", path], (0,))
    show("advise", f"{rows:,} rows ({path.stat().st_size / 1e6:,.0f} MB) in {taken:.1f} s and {peak:.0f} MiB")
    path.unlink()


def simulate():
    most = 1_000_000 if options.full else 200_000
    files = ["--history", options.scratch / "sacct.psv", "--nodes", options.scratch / "sinfo.txt", "--format", "json"]
    for jobs, backlog in [(most // 10, 0), (most, 0), (most // 10, 15_000), (most, 15_000)]:
        queue_history.write(options.scratch, jobs, backlog)
        taken, peak = measure.seconds_and_peak([*native(), "simulate", *files], (0,))
        report = json.loads(measure.run([*native(), "simulate", *files], stdout=subprocess.PIPE).stdout)
        waiting = statistics.median(report["simulated"]["timeline"]["waiting"])
        show("simulate", f"{jobs:,} jobs, of which {waiting:,.0f} wait at a time, in {taken:.1f} s and {peak:.0f} MiB")


ENGINES = (decide, heavy, floor, wasi, npm, wheel, service, slurm)
PARTS = {
    part.__name__: part
    for part in (*ENGINES, lint, threads, scaling, memory, diff, advise, simulate, editor, keystroke)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--built", type=Path, required=True, help="the folder of the native build")
    parser.add_argument("--python", default="python3", help="a Python that has TPV")
    parser.add_argument("--rules", type=Path, nargs="+")
    parser.add_argument("--jobs", type=Path)
    parser.add_argument("--tools", type=int, default=generate.USUAL_TOOLS)
    parser.add_argument("--full", action="store_true")
    options = parser.parse_args()
    if bool(options.rules) != bool(options.jobs):
        parser.error("give both --rules and --jobs, or neither")
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        size = sum(path.stat().st_size for path in site().rules)
        show("rules", f"{len(site().rules)} files, {size / 1e3:.0f} kB, with {len(site().jobs):,} jobs")
        for name in options.parts:
            PARTS[name]()
