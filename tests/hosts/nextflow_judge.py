"""Has Groovy say what each task of a pipeline gets. Nextflow itself is not run."""

import json
import os
import subprocess
from pathlib import Path


def run(configs, calls, profiles=(), params=None):
    return {"configs": [str(path) for path in configs], "calls": calls, "profiles": profiles, "params": params or {}}


def call(*names, labels=(), directives=""):
    return {"names": names, "labels": labels, "directives": directives}


def tasks(runs):
    """For each run and each of its calls, the directives at attempts 1 to 3."""
    prefix = Path(os.environ["GROOVY_PREFIX"])
    environment = {**os.environ, "CONDA_PREFIX": str(prefix), "JAVA_HOME": str(prefix / "lib/jvm"), "LAB": "lab7"}
    environment["JAVA_OPTS"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    groovy = [prefix / "bin/groovy", Path(__file__).with_name("Tasks.groovy")]
    done = subprocess.run(groovy, input=json.dumps(runs), env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])
