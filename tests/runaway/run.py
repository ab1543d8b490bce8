"""Gives the command input that would run away, and checks that each ends in a clear error, within 1 GiB.

Usage: run.py [--only TEXT] [--times] -- COMMAND...

code.toml has rule code. One process decides all of a language's cases, and must place a sound job after each.
files.toml has whole inputs. In both, «TEXT×N» stands for TEXT written N times, with № counting from 0 and №+ from 1.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
MOST_BYTES = 1 << 30
# Far more than any case takes, so that a busy machine fails none.
PATIENCE_SECONDS = 120
SOUND = "destinations: {local: {runner: local}}\n"

Case = dict[str, Any]
# A case's name, the processor time that it took, and what went wrong.
Result = tuple[str, float, str | None]


def expand(text: str) -> str:
    def repeat(found: re.Match[str]) -> str:
        part, count = found[1], int(found[2])
        if "№" not in part:
            return part * count
        return "".join(part.replace("№+", str(index + 1)).replace("№", str(index)) for index in range(count))

    return re.sub(r"«(.*?)×(\d+)»", repeat, text, flags=re.DOTALL)


class Watched:
    """A process that is ended if it takes too much memory or time. It needs Linux's /proc."""

    def __init__(self, command: list[str], folder: Path) -> None:
        self.log = folder / "stderr"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
        self.deadline = time.monotonic() + PATIENCE_SECONDS
        self.excess: str | None = None
        self.seconds = 0.0
        self.measure()
        threading.Thread(target=self.watch, daemon=True).start()

    def measure(self) -> None:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        self.seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())
        if peak and int(peak[1]) << 10 > MOST_BYTES:
            self.excess = "it took more than 1 GiB"
        elif time.monotonic() > self.deadline:
            self.excess = f"it took more than {PATIENCE_SECONDS} s"

    def watch(self) -> None:
        while self.process.returncode is None and not self.excess:
            try:
                self.measure()
            except OSError:
                return
            time.sleep(0.02)
        self.process.kill()

    def decide(self, tool: str) -> dict[str, Any]:
        assert self.process.stdin and self.process.stdout
        self.deadline = time.monotonic() + PATIENCE_SECONDS
        os.write(self.process.stdin.fileno(), json.dumps({"tool": tool}).encode() + b"\n")
        line = self.process.stdout.readline()
        if not line:
            raise ChildProcessError(self.excess or f"it ended with {self.process.wait()}: {self.complaint()}")
        self.measure()
        return dict(json.loads(line))

    def complaint(self) -> str:
        return self.log.read_text(errors="replace")[-300:]


def run_code(command: list[str], folder: Path, language: str, cases: dict[str, Case]) -> Iterator[Result]:
    blocks = {name: expand(case[language]) for name, case in cases.items() if language in case}
    tools = {f"{name}$": {"rules": [{"if": True, "execute": code}]} for name, code in blocks.items()}
    rules = folder / "rules.yml"
    rules.write_text(
        f"global: {{language: {language}}}\ntools: {json.dumps(tools, ensure_ascii=False)}\n{SOUND}", "utf-8"
    )
    engine = None
    for name in blocks:
        engine = engine or Watched([*command, "decide", str(rules), "--jobs", "-"], folder)
        watched, started, fault = engine, engine.seconds, None
        try:
            decision = engine.decide(name)
            if not re.search(cases[name].get("ends", "^LimitExceeded$"), decision.get("error", decision["status"])):
                fault = f"the decision was {str(decision)[:300]}"
            elif engine.decide("sound")["status"] != "ok":
                fault = "the next job was not placed"
            fault = fault or engine.excess
        except ChildProcessError as error:
            engine, fault = None, str(error)
        yield f"{language}: {name}", watched.seconds - started, fault
    if engine:
        engine.process.communicate()


def run_files(command: list[str], folder: Path, name: str, case: Case) -> Result:
    files = {"rules.yml": SOUND} | case["files"]
    for file, text in files.items():
        (folder / file).write_text(expand(text), "utf-8")
    watched = Watched(
        [*command, *(str(folder / word) if word in files else word for word in case["run"].split())], folder
    )
    printed = watched.process.communicate()[0].decode(errors="replace") + watched.log.read_text(errors="replace")
    status, fault = watched.process.returncode, watched.excess
    if not fault and (status != case.get("status", 2) or not re.search(case["says"], printed)):
        fault = f"it ended with {status}: {printed[:300]}"
    return name, watched.seconds, fault


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run the cases whose names have this text")
    parser.add_argument("--times", action="store_true", help="print the processor time of each case")
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()

    def cases(file: str) -> dict[str, Case]:
        return {
            name: case for name, case in tomllib.loads((HERE / file).read_text("utf-8")).items() if options.only in name
        }

    def results(folder: Path) -> Iterator[Result]:
        for language in ("python", "rhai"):
            yield from run_code(options.command, folder, language, cases("code.toml"))
        for name, case in cases("files.toml").items():
            yield run_files(options.command, folder, name, case)

    count = failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for name, seconds, fault in results(Path(folder)):
            count, failures = count + 1, failures + bool(fault)
            if fault or options.times:
                print(f"{seconds:6.2f} s  {name}{f'  FAILED: {fault}' if fault else ''}", flush=True)
    print(f"{count - failures} of {count} runaway inputs ended as they should")
    return 1 if failures or not count else 0


if __name__ == "__main__":
    sys.exit(main())
