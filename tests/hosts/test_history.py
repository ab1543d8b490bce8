"""The export query on a real PostgreSQL with Galaxy's own schema, and the advice from it in the real TPV."""

import csv
import io
import json
import os
import shutil
import subprocess
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
import sqlalchemy
import yaml
from galaxy import model
from tpv.commands.test import mock_galaxy
from tpv.core.loader import TPVConfigLoader
from tpv.core.mapper import EntityToDestinationMapper

GIB = 2**30
BWA = "toolshed.g2.bx.psu.edu/repos/devteam/bwa/bwa_mem/0.7.17+galaxy1"
NOW = datetime.now(UTC).replace(tzinfo=None, microsecond=0)


def output(*words, **more):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, **more).stdout


@pytest.fixture(scope="module")
def psql():
    """Runs SQL in a database that has every table of Galaxy's. The server listens on a socket file alone."""
    programs = Path(os.environ["POSTGRES_BIN"])
    with tempfile.TemporaryDirectory() as folder:
        # PostgreSQL refuses to run as root.
        owner = {"user": "postgres"} if os.geteuid() == 0 else {}
        if owner:
            shutil.chown(folder, "postgres")
        output(
            programs / "initdb", "--no-sync", "-U", "galaxy", "-A", "trust", "-E", "UTF8", "data", cwd=folder, **owner
        )
        control = [programs / "pg_ctl", "-D", "data", "-l", "log", "-w"]
        output(*control, "-o", f"-F -h '' -k {folder}", "start", cwd=folder, **owner)

        def run(sql, *options):
            connection = ["-h", folder, "-U", "galaxy", "-d", "postgres"]
            return output(programs / "psql", "-X", "-q", "-v", "ON_ERROR_STOP=1", *connection, *options, input=sql)

        try:
            statements = []
            engine = sqlalchemy.create_mock_engine("postgresql://", lambda ddl, *_, **__: statements.append(ddl))
            model.mapper_registry.metadata.create_all(engine, checkfirst=False)
            run("".join(f"{ddl.compile(dialect=engine.dialect)};\n" for ddl in statements))
            yield run
        finally:
            output(*control, "-m", "immediate", "stop", cwd=folder, **owner)


def job(number, tool, metrics, sizes=(), state="ok", info="", params=None, days_ago=1, exit_code="NULL"):
    """A dataset's id is unlike that of its history item, and each input is recorded twice, as Galaxy does for lists."""
    created = NOW - timedelta(days=days_ago) + timedelta(minutes=30 * number)
    sql = f"""INSERT INTO job (id, create_time, tool_id, state, info, exit_code, destination_params)
        VALUES ({number}, '{created}', $${tool}$$, '{state}', '{info}', {exit_code},
            '\\x{json.dumps(params).encode().hex()}');"""
    for name, value in metrics.items():
        sql += f"""INSERT INTO job_metric_numeric (job_id, plugin, metric_name, metric_value)
            VALUES ({number}, '{"cgroup" if "." in name else "core"}', '{name}', {value});"""
    for item, size in enumerate(sizes, 10 * number):
        sql += f"""INSERT INTO dataset (id, file_size, total_size) VALUES ({item + 5000}, {size}, {size + 99});
            INSERT INTO history_dataset_association (id, dataset_id, validated_state)
            VALUES ({item}, {item + 5000}, 'unknown');
            INSERT INTO job_to_input_dataset (job_id, dataset_id, name)
            VALUES ({number}, {item}, 'reads'), ({number}, {item}, 'reads1');"""
    return sql


def v1(peak):
    return {
        "galaxy_slots": 4,
        "galaxy_memory_mb": 65536,
        "runtime_seconds": 600,
        "cpuacct.usage": 2100 * 10**9,
        "memory.max_usage_in_bytes": peak,
        "memory.memsw.max_usage_in_bytes": peak + 4096,
        "memory.limit_in_bytes": 9223372036854771712,
    }


def v2(peak, kills=0):
    return {
        "runtime_seconds": 60,
        "cpu.stat.usage_usec": 30_500_000,
        "memory.peak": peak,
        "memory.events.oom_kill": kills,
    }


@pytest.fixture(scope="module")
def export(psql, command):
    tpv = {"tpv_mem": "3.5", "tpv_cores": "2"}
    jobs = [
        job(1, BWA, v1(5 * GIB), [GIB, GIB]),
        job(2, 'Sort, "fast"', v2(GIB) | {"memory.max": 8 * GIB, "galaxy_slots": 1}),
        job(3, "cat1", v2(GIB, kills=1), state="error", params=tpv),
        job(
            4,
            "cat1",
            {},
            state="error",
            info="This job was terminated because it used more memory than it was allocated.",
        ),
        job(5, "cat1", {"cpu.stat.usage_usec": 5}, state="error"),
        job(6, "cat1", v2(GIB), state="running"),
        job(7, "cat1", v2(GIB), days_ago=200),
        job(8, "cat1", {}, state="error", exit_code=137),
        job(9, "cat1", {}, state="error", exit_code=1),
        job(10, "cat1", v2(GIB, kills=1)),
        *(job(10 + size, BWA, v1((1 + 2 * size) * GIB), [size * GIB]) for size in range(1, 21)),
    ]
    psql("".join(jobs))
    query = output(command, "advise", "--galaxy-sql")
    return SimpleNamespace(usual=psql(query), year=psql(query, "-v", "days=365"))


def test_the_query_gives_size_allocation_peak_and_runtime_for_both_kinds_of_cgroup(export):
    header, *rows = csv.reader(io.StringIO(export.usual))
    assert header[2:6] == ["input_bytes", "peak_mem_bytes", "requested_mem_bytes", "runtime_seconds"]
    assert rows[0][1] == (NOW - timedelta(days=1, minutes=-30)).isoformat()
    assert [row[:1] + row[2:] for row in rows[:5]] == [
        [BWA, str(2 * GIB), str(5 * GIB), str(64 * GIB), "600", "4", "2100.00", "ok", "1"],
        ['Sort, "fast"', "", str(GIB), str(8 * GIB), "60", "1", "30.50", "ok", "2"],
        ["cat1", "", str(GIB), str(7 * GIB // 2), "60", "2", "30.50", "oom", "3"],
        ["cat1", "", "", "", "", "", "", "oom", "4"],
        ["cat1", "", "", "", "", "", "0.00", "error", "5"],
    ]
    assert [row[8] for row in rows[5:8]] == ["signal", "error", "signal"]
    assert (len(rows), len(export.year.splitlines()[1:])) == (28, 29)


def test_whole_dumps_of_the_two_tables_are_read_too(export, psql, command, tmp_path):
    for table in ("job", "job_metric_numeric"):
        (tmp_path / table).write_text(psql(f"COPY {table} TO STDOUT WITH (FORMAT csv, HEADER)"))
    report = json.loads(output(command, "advise", "--format=json", "--history", *tmp_path.iterdir()))
    (bwa,) = (tool for tool in report["tools"] if tool["label"] == "bwa_mem")
    assert (bwa["jobs"], bwa["largest_peak"], bwa["mem_now"]) == (21, 41, 64)


@pytest.mark.parametrize("is_written", [False, True])
def test_the_advice_takes_effect_in_tpv(export, command, tmp_path, is_written):
    entry = {"mem": 30, "rules": [{"if": "input_size > 5", "mem": 64}]}
    site = {"tools": {".*/bwa_mem/.*": entry}, "destinations": {"a": {"runner": "local", "params": {"mem": "{mem}"}}}}
    (tmp_path / "site.yml").write_text(yaml.safe_dump(site))
    how = "--write" if is_written else "--format=rules"
    advice = output(command, "advise", "site.yml", how, "--history", "-", input=export.usual, cwd=tmp_path)
    loader = TPVConfigLoader.from_url_or_path(str(tmp_path / "site.yml"))
    mapper = EntityToDestinationMapper(loader if is_written else TPVConfigLoader(yaml.safe_load(advice), loader))

    def memory(size):
        galaxy_job = mock_galaxy.Job()
        galaxy_job.add_input_dataset(mock_galaxy.DatasetAssociation("reads", mock_galaxy.Dataset("reads", size * GIB)))
        return float(mapper.map_to_destination(None, mock_galaxy.Tool(BWA), None, galaxy_job).params["mem"])

    assert [memory(size) for size in (2, 10, 500)] == pytest.approx([1.05 * 5, 1.05 * 21, 64])
