"""`allot nextflow`, judged by the Groovy that Nextflow is built on. NEXTFLOW_PIPELINES=300 runs the laws in full."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from nextflow_judge import call, run, tasks
from nextflow_pipelines import generate

HERE = Path(__file__).parent
RULES = HERE / "rules/cluster.yml"
LIMITS = {"cpus": 4, "memory": 16, "gpus": 1}
RULE_SETS = {
    "empty": "destinations: {cluster: {runner: slurm}}",
    "capping": "destinations: {cluster: {runner: slurm, max_cores: 4, max_mem: 16, max_gpus: 1}}",
    "named": "tools: {ALIGN$: {cores: 3, gpus: 2}, CALL_B$: {gpus: 0}}\ndestinations: {cluster: {runner: slurm}}",
}


def test_sizes_grow_on_retry_within_the_rules(command, tmp_path):
    made = subprocess.run([command, "nextflow", RULES, "--pipeline", HERE / "pipeline"], capture_output=True, text=True)
    assert made.returncode == 0, made.stderr
    assert "ALIGN: sizes stop growing at attempt 3" in made.stderr
    (tmp_path / "allot.config").write_text(made.stdout)
    calls = [call("ALIGN"), call("POLISH"), call("SORT", "SORT_AGAIN")]
    ((align, polish, sort),) = tasks([run([HERE / "pipeline/nextflow.config", tmp_path / "allot.config"], calls)])

    def each(process, directive):
        return [attempt[directive] for attempt in process]

    assert each(align, "errorStrategy") == ["finish", "retry", "retry"]
    assert (each(align, "memory"), each(align, "time")) == ([100, 200, 200], [3600, 7200, 7200])
    assert each(sort, "memory") == [12, 20, 20]
    assert (each(polish, "memory"), each(polish, "accelerator")) == ([3, 5, 5], [1, 1, 1])
    assert each(polish, "clusterOptions") == ["--account=lab --gres=gpu:t4:1"] * 3


def test_no_config_is_written_if_a_process_has_no_place(command, tmp_path):
    (tmp_path / "main.nf").write_bytes("\ufeffprocess HUGE {\r\n  memory '2 TB'\r\n}\r\n".encode())
    made = subprocess.run([command, "nextflow", RULES, "--pipeline", tmp_path], capture_output=True, text=True)
    assert (made.returncode, made.stdout) == (1, "") and "process HUGE" in made.stderr


def submitted(task):
    """What Slurm would make of a task. Its `clusterOptions` come last in the header, and win."""
    options = task["clusterOptions"]

    def last(pattern, scale=1):
        found = re.findall(pattern, options)
        return int(found[-1]) * scale if found else None

    cpus = last(r"(?:^| )-c (\d+)") or task["cpus"]
    cards = last(r"(?:--gpus=|gpu:(?:a100:)?)(\d+)")
    return {
        **{key: task[key] for key in ["executor", "queue", "errorStrategy", "maxRetries"]},
        "cpus": cpus,
        "memory": last(r"--mem=(\d+)G") or last(r"--mem-per-cpu=(\d+)G", cpus) or task["memory"],
        "time": last(r"--time=(\d+):", 3600) or task["time"],
        "gpus": task["accelerator"] if cards is None else cards,
        "others": re.findall(r"--account=\w+|--qos=\w+|tmp:5|-B /data", f"{options} {task['containerOptions']}"),
    }


@pytest.fixture(scope="module")
def outcomes(command, tmp_path_factory):
    """By rule set: each task's description, its name, and its directives without allot's config and with it."""
    runs, descriptions = [], []
    for seed in range(int(os.environ.get("NEXTFLOW_PIPELINES", "12"))):
        folder = tmp_path_factory.mktemp(f"seed{seed}-") / "pipeline"
        calls, profiles, params = generate(seed, folder)
        flags = [f"--profile={name}" for name in profiles] + [f"--param={name}=true" for name in params]
        runs.append(run([folder / "nextflow.config"], calls, profiles, params))
        for name, text in RULE_SETS.items():
            rules, config = folder.with_name(f"{name}.yml"), folder.with_name(f"{name}.config")
            rules.write_text(text)
            made = subprocess.run([command, "nextflow", rules, "--pipeline", folder, *flags], capture_output=True)
            assert made.returncode == 0, made.stderr
            config.write_bytes(made.stdout)
            runs.append(run([folder / "nextflow.config", config], calls, profiles, params))
        descriptions.append((folder.parent, calls))
    seen, found = iter(tasks(runs)), {name: [] for name in RULE_SETS}
    for folder, calls in descriptions:
        before = next(seen)
        for name in RULE_SETS:
            for its_call, olds, news in zip(calls, before, next(seen), strict=True):
                for attempt, (old, new) in enumerate(zip(olds, news, strict=True), 1):
                    names = its_call["names"]
                    found[name].append((f"{folder} {name} {names[-1]} attempt {attempt}", names[1], old, new))
    return found


def test_empty_rules_change_nothing(outcomes):
    for where, _, old, new in outcomes["empty"]:
        assert new == old, where


def test_what_the_rules_limit_is_limited_and_nothing_else(outcomes):
    exceeded = set()
    for where, _, old, new in outcomes["capping"]:
        old, new = submitted(old), submitted(new)
        over = {key: limit for key, limit in LIMITS.items() if (old[key] or 0) > limit}
        exceeded |= set(over)
        assert new == {**old, **over}, where
    assert exceeded == set(LIMITS)


def test_an_entry_changes_its_own_process_and_no_alias_or_namesake(outcomes):
    for where, name, old, new in outcomes["named"]:
        if name == "ALIGN":
            assert submitted(new) == {**submitted(old), "cpus": 3, "gpus": 2}, where
            assert new["accelerator"] == 2 and "gpu" in new["clusterOptions"], where
            assert new["containerOptions"].count("--nv") == 1, where
        elif name == "CALL_B":
            assert submitted(new) == {**submitted(old), "gpus": 0}, where
            assert new["accelerator"] == 0, where
        else:
            assert new == old, where
