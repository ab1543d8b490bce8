"""What the scheduler tests share: the command under test, and names that are hard to quote."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

CACHE = Path(os.environ["ALLOT_CACHE"])

ONE_LINE_NAMES = [
    "two words",
    "it's",
    'say "hi"',
    "$HOME ${x} $(id) `id` $ENV(HOME)",
    "a#b # c",
    "a --gres=gpu:2; b",
    "back\\slash",
    "naïve 日本",
]
BROKEN_LINE_NAMES = ["first\n#SBATCH --gres=gpu:2", "first\rrequest_gpus = 2"]


def run(*words, stdin=None, **options):
    return subprocess.run([str(word) for word in words], input=stdin, capture_output=True, text=True, **options)


def output(*words, **options):
    result = run(*words, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def literal(text):
    """A template that gives this text."""
    return text.replace("{", "{{").replace("}", "}}")


def decide(form, tool, destination=None, *flags, name="job"):
    """Runs `allot decide` on one tool entry and one destination."""
    rules = {"tools": {"(?s).*": tool}, "destinations": {"cluster": destination or {}}}
    with tempfile.NamedTemporaryFile("w", suffix=".yml") as file:
        json.dump(rules, file, ensure_ascii=False)
        file.flush()
        job = json.dumps({"tool": name})
        return run(os.environ["ALLOT"], "decide", file.name, "--job", "-", "--format", form, *flags, stdin=job)


def render(*arguments, **options):
    result = decide(*arguments, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def is_refused(result):
    return result.returncode == 1 and result.stdout == "" and "cannot be written" in result.stderr


def inventory(listing):
    return json.loads(output(os.environ["ALLOT"], "inventory", "-", "--format", "json", stdin=listing))["nodes"]
