"""`allot nextflow`, judged by the Groovy that Nextflow is built on."""

import json
import os
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
RULES = HERE / "rules/cluster.yml"


def test_sizes_grow_on_retry_within_the_rules(command, tmp_path):
    made = subprocess.run([command, "nextflow", RULES, "--pipeline", HERE / "pipeline"], capture_output=True, text=True)
    assert made.returncode == 0, made.stderr
    assert "ALIGN: sizes stop growing at attempt 3" in made.stderr and "ALIGN: its own `memory`" in made.stderr
    (tmp_path / "allot.config").write_text(made.stdout)
    groovy = ["micromamba", "run", "--prefix", os.environ["GROOVY_PREFIX"], "groovy", HERE / "Attempts.groovy"]
    seen = json.loads(subprocess.check_output([*groovy, tmp_path / "allot.config"]))

    def each(process, directive):
        return [attempt[directive] for attempt in seen["processes"][process]]

    assert list(seen["processes"]) == ["ALIGN", "POLISH", "SORT", "SORT_AGAIN"]
    assert (seen["strategies"], seen["retries"]) == (["terminate", "retry", "retry"], 2)
    assert each("ALIGN", "memory") == ["102400 MB", "204800 MB", "204800 MB"]
    assert each("SORT", "memory") == ["8192 MB", "16384 MB", "20480 MB"]
    assert (each("SORT", "time"), each("SORT", "cpus")) == (["30m", "60m", "90m"], [2, 2, 2])
    assert each("POLISH", "memory") == ["3072 MB", "5120 MB", "5120 MB"]
    assert each("POLISH", "clusterOptions") == ["--gres=gpu:t4:1"] * 3


def test_no_config_is_written_if_a_process_has_no_place(command, tmp_path):
    (tmp_path / "main.nf").write_bytes("\ufeffprocess HUGE {\r\n  memory '2 TB'\r\n}\r\n".encode())
    made = subprocess.run([command, "nextflow", RULES, "--pipeline", tmp_path], capture_output=True, text=True)
    assert (made.returncode, made.stdout) == (1, "") and "process HUGE" in made.stderr
