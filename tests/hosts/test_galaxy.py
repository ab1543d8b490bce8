"""The Galaxy adapter, called by Galaxy's own JobRunnerMapper, beside TPV."""

import json
import logging
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from galaxy.jobs.mapper import ERROR_MESSAGE_RULE_EXCEPTION
from galaxy_server import Galaxy

RULES = str(Path(__file__).with_name("rules") / "galaxy.yml")
PLAIN = {"tools": {"aligner": {"cores": 2}}, "destinations": {"here": {"runner": "local"}}}


@pytest.fixture(scope="module")
def galaxy(tmp_path_factory):
    return Galaxy(tmp_path_factory.mktemp("galaxy"))


@pytest.fixture
def user(galaxy):
    return galaxy.user(f"someone-{len(galaxy.saved)}")


def with_rule(**rule):
    return [PLAIN, {"tools": {"aligner": {"rules": [rule]}}}]


def same(galaxy, job):
    ours, theirs = (galaxy.map(job, module, tpv_config_files=[RULES]) for module in ("allot.galaxy", "tpv.rules"))
    assert getattr(ours, "__dict__", ours) == getattr(theirs, "__dict__", theirs)
    return ours


def test_destinations_are_tpvs(galaxy, user):
    plain = same(galaxy, galaxy.job(user, gib=3))
    assert plain.params["native_specification"] == "--ntasks=5 --mem=20480" and plain.params["outage"]
    assert plain.env == [{"name": "TOOL_NAME", "value": "The Aligner"}] and plain.resubmit[0]["environment"] == "north"
    deep = same(galaxy, galaxy.job(user, kind="deep", extension="fasta.gz", sequences=500))
    assert deep.params["sequences"] == "500" and deep.params["native_specification"].endswith("--mem=34816")
    capped = same(galaxy, galaxy.job(user, gib=30, kind="deep"))
    assert capped.params["native_specification"].endswith("--mem=204800")
    assert same(galaxy, galaxy.job(None)).params["owner"] == "nobody"
    student = same(galaxy, galaxy.job(galaxy.user("student", "course-rna", {"site|queue": "long"}), gib=9))
    assert (student.params["courses"], student.params["queue"]) == ("course-rna", "long")


def test_a_query_in_rank_sees_the_load(galaxy, user):
    other = galaxy.user("other")
    assert same(galaxy, galaxy.job(user)).id == "north"
    running = galaxy.job(other, state="running", destination_id="north")
    assert same(galaxy, galaxy.job(user)).id == "south"
    running.state = "ok"
    galaxy.save(running)


def test_queries_in_conditions_defer_and_refuse(galaxy, user):
    earlier = [galaxy.job(user, state="queued") for _ in range(2)]
    assert same(galaxy, galaxy.job(user)) == "wait"
    for job in earlier:
        job.state = "error"
    assert same(galaxy, galaxy.job(user)) == f"{user.email} has had too many failures"


def test_a_fault_in_the_rules_is_logged_and_not_shown(galaxy, user, caplog):
    assert same(galaxy, galaxy.job(user, genome="worm")) == ERROR_MESSAGE_RULE_EXCEPTION
    assert "galaxy.yml:" in caplog.text and "no_such_attribute" in caplog.text


def test_a_job_that_fits_nowhere_says_why(galaxy, user, caplog):
    job = galaxy.job(user, genome="wheat")
    assert galaxy.map(job, "tpv.rules", tpv_config_files=[RULES]).startswith("No destinations")
    assert "north" in galaxy.map(job, "allot.galaxy", tpv_config_files=[RULES], tpv_explain_on_failure=True)
    assert "large_genome" in caplog.text


def test_rule_code_logs_to_galaxys_log(galaxy, user, caplog):
    caplog.set_level(logging.INFO, "allot.rule_code")
    galaxy.map(galaxy.job(user), "allot.galaxy", tpv_config_files=RULES)
    assert ("allot.rule_code", logging.INFO, "load: {}") in caplog.record_tuples


@pytest.mark.parametrize("access", [True, False])
def test_parameters_are_read_only_when_a_rule_asks(galaxy, user, monkeypatch, access):
    job, reads, read = galaxy.job(user), [], galaxy.tool.get_param_values
    monkeypatch.setattr(galaxy.tool, "get_param_values", lambda *a, **k: reads.append(1) or read(*a, **k))
    assert galaxy.map(job, "allot.galaxy", tpv_configs=[PLAIN], allot_host_access=access).id == "here" and not reads
    asking = with_rule(**{"if": "job.get_param_values(app)['reads'].metadata.sequences == 5", "fail": "seen"})
    assert galaxy.map(job, "allot.galaxy", tpv_configs=asking, allot_host_access=access) == "seen" and reads


def test_host_access_can_be_forbidden(galaxy, user, tmp_path, caplog):
    mark = tmp_path / "mark"
    rules, job = with_rule(**{"if": True, "execute": f"open('{mark}', 'w').close()"}), galaxy.job(user)
    assert galaxy.map(job, "allot.galaxy", tpv_configs=rules, allot_host_access="false") == ERROR_MESSAGE_RULE_EXCEPTION
    assert not mark.exists() and "the host refused `open`" in caplog.text
    assert galaxy.map(job, "allot.galaxy", tpv_configs=rules).id == "here" and mark.exists()


def test_a_misspelt_setting_is_not_ignored(galaxy, user, caplog):
    assert (
        galaxy.map(galaxy.job(user), "allot.galaxy", tpv_configs=[PLAIN], allot_acess=0) == ERROR_MESSAGE_RULE_EXCEPTION
    )
    assert "unknown setting `allot_acess`" in caplog.text


def test_tpv_need_not_be_installed(tmp_path):
    script = f"""
import pathlib, sys
sys.modules["tpv"] = None
from galaxy_server import Galaxy
galaxy = Galaxy(pathlib.Path({str(tmp_path)!r}))
own = {{"tools": {{"aligner": {{"gpus": "import tpv.core.entities\\ntpv.core.entities.TagType.PREFER and 0"}}}}}}
print(galaxy.map(galaxy.job(galaxy.user("ann")), "allot.galaxy", tpv_configs=[{RULES!r}, own]).id)
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parent, text=True).endswith(
        "north\n"
    )


def test_recorded_jobs_replay_without_the_server_and_without_emails(galaxy, user, tmp_path, command):
    record = tmp_path / "jobs.jsonl"
    jobs = [galaxy.job(user, gib=3), galaxy.job(user, kind="deep", sequences=500), galaxy.job(user, genome="wheat")]
    live = [galaxy.map(job, "allot.galaxy", tpv_config_files=[RULES], allot_record_jobs=str(record)) for job in jobs]
    assert user.email not in record.read_text() and user.username not in record.read_text()
    printed = subprocess.check_output([command, "decide", RULES, "--jobs", record], text=True)
    *placed, unplaced = map(json.loads, printed.splitlines())
    for replayed, destination in zip(placed, live[:2], strict=True):
        assert replayed["params"] == {**destination.params, "owner": f"user{user.id}"}
    assert unplaced["message"] == live[2]


def test_shadow_mode_follows_tpv_and_is_silent_where_they_agree(galaxy, user, caplog):
    by_chance = {"tools": {"aligner": {"params": {"disk": "{helpers.weighted_choice([{'n': 1}, {'n': 2}])['n']}"}}}}
    for genome in ["yeast"] * 8 + ["wheat", "worm"]:
        job = galaxy.job(user, genome=genome)
        outcome = galaxy.map(job, "allot.galaxy", tpv_configs=[RULES, by_chance], allot_shadow=True)
        assert outcome.id == "north" if genome == "yeast" else outcome.startswith(("No destinations", "Encountered"))
    assert [record for record in caplog.records if record.name.startswith("allot.galaxy")] == []


def test_shadow_mode_logs_a_difference_that_replays(galaxy, user, tmp_path, caplog, command):
    # TPV passes over allot's own keys.
    (tmp_path / "own.yml").write_text(
        "destinations:\n  north: {nodes: [{name: tiny, cores: 1}]}\n  south: {nodes: [{name: big, cores: 32}]}\n"
    )
    rules = [RULES, str(tmp_path / "own.yml")]
    assert galaxy.map(galaxy.job(user), "allot.galaxy", tpv_config_files=rules, allot_shadow=True).id == "north"
    [message] = [record.getMessage() for record in caplog.records if record.name == "allot.galaxy.shadow"]
    assert '"destination": {"tpv": "north", "allot": "south"}' in message
    explain = [command, "explain", *rules, "--job", "-", "--format", "json"]
    explained = json.loads(subprocess.check_output(explain, input=message.split("\njob: ")[1], text=True))
    assert explained["decision"]["destination"] == "south"


def test_rules_that_allot_cannot_load_do_not_disturb_a_shadowed_job(galaxy, user, caplog):
    rules = [PLAIN, {"tools": {"aligner": {"accelerator": "gpu:a100:2"}}}]
    assert galaxy.map(galaxy.job(user), "allot.galaxy", tpv_configs=rules, allot_shadow=True).id == "here"
    assert "allot cannot shadow this job" in caplog.text


def pooled(store, **pool):
    return [{**PLAIN, "global": {"resource_pool_store": store}, "pools": {"all": {"max_concurrent_cores": 4, **pool}}}]


def test_a_pool_in_memory_is_freed_by_a_finished_job(galaxy, user):
    rules = pooled({"class": "tpv.core.resource_pool.InMemoryAllocationStore"})
    jobs = [galaxy.job(user) for _ in range(3)]
    waits = [galaxy.map(job, "allot.galaxy", tpv_configs=rules) == "wait" for job in [*jobs, jobs[0]]]
    assert waits == [False, False, True, False]
    jobs[1].state = "ok"
    galaxy.save(jobs[1])
    assert galaxy.map(jobs[2], "allot.galaxy", tpv_configs=rules).id == "here"


#: Some are names that mean something to Galaxy's mapper or to allot, once a resubmission mixes them with the settings.
PARAM_NAMES = ["native_specification", "queue", "tmp_dir", "user", "tool", "job", "allot_note", "é"]
PARAM_VALUES = ["-p 'a b' --mem=4G", "", " x ", "$HOME `id`", "a\nb", "日本", "010", "true"]
SEEDS = range(int(os.environ.get("ALLOT_SEEDS", 4)))
AGAIN = {"again": {"condition": "memory_limit_reached", "destination": "dispatcher"}}


def some_params(draw):
    return {name: draw.choice(PARAM_VALUES) for name in draw.sample(PARAM_NAMES, draw.randint(1, 5))}


@pytest.mark.parametrize("seed", SEEDS)
def test_what_the_rules_leave_alone_reaches_the_runner_as_written(galaxy, user, seed):
    draw = random.Random(seed)
    params, env = some_params(draw), [{"name": "NOTE", "value": draw.choice(PARAM_VALUES)}]
    rules = [{"destinations": {"here": {"runner": "slurm", "params": params, "env": env, "resubmit": AGAIN}}}]
    job = galaxy.job(user, gib=draw.randint(0, 9))
    placed = galaxy.map(job, "allot.galaxy", tpv_configs=rules)
    assert vars(placed) == vars(galaxy.map(job, "tpv.rules", tpv_configs=rules))
    for _ in range(3):
        assert (placed.runner, placed.params, placed.env) == ("slurm", params, env)
        placed = galaxy.resubmit(job, placed, "allot.galaxy", tpv_configs=rules)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_mix_of_submissions_and_resubmissions_gets_past_a_pool_or_a_clamp(galaxy, user, seed):
    draw = random.Random(seed)
    growing = "2 * int(job.destination_params['cores']) if job.destination_params else int(input_size)"
    rules = pooled({"class": "tpv.core.resource_pool.InMemoryAllocationStore"}, max_concurrent_cores=8)
    own = {"cores": growing, "max_cores": 6, "params": {**some_params(draw), "cores": "{cores}"}, "resubmit": AGAIN}
    rules.append({"tools": {"aligner": own}})
    running, waits = {}, 0
    for _ in range(25):
        # Dispatchers that differ in their settings still have one ledger for the same rules.
        settings = {"tpv_configs": rules, "tpv_explain_on_failure": draw.random() < 0.5}
        if running and draw.random() < 0.6:
            job = draw.choice(list(running))
            last = running.pop(job)
            if draw.random() < 0.3:
                job.state = "ok"
                galaxy.save(job)
                continue
            wanted, outcome = 2 * int(last.params["cores"]), galaxy.resubmit(job, last, "allot.galaxy", **settings)
        else:
            wanted = draw.randint(1, 4)
            job = galaxy.job(user, gib=wanted)
            outcome = galaxy.map(job, "allot.galaxy", **settings)
        has_room = sum(int(each.params["cores"]) for each in running.values()) + min(wanted, 6) <= 8
        assert (outcome != "wait") == has_room
        if has_room:
            assert outcome.params["cores"] == str(min(wanted, 6))
            running[job] = outcome
        waits += not has_room
    assert waits


def test_a_site_can_switch_with_jobs_running(galaxy, user, valkey, caplog):
    rules, key = pooled({"url": valkey.url}), f"tpv:pool:all:user:{{{user.id}}}"
    first, second, third = (galaxy.job(user) for _ in range(3))
    assert galaxy.map(first, "allot.galaxy", tpv_configs=rules, allot_shadow=True).id == "here"
    assert galaxy.map(second, "allot.galaxy", tpv_configs=rules).id == "here"
    assert valkey.client.hgetall(key) == {str(first.id): "2|0|0|normal", str(second.id): "2|0|0|normal"}
    assert [galaxy.map(third, module, tpv_configs=rules) for module in ("tpv.rules", "allot.galaxy")] == ["wait"] * 2
    assert galaxy.map(third, "allot.galaxy", tpv_configs=rules, allot_shadow=True) == "wait"
    assert "differs" not in caplog.text


def test_a_stopped_valkey_defers_jobs_and_loses_nothing(galaxy, user, valkey):
    closed, opened = pooled({"url": valkey.url}), pooled({"url": valkey.url}, fail_open=True)
    first, second, third = (galaxy.job(user) for _ in range(3))
    assert galaxy.map(first, "allot.galaxy", tpv_configs=closed).id == "here"
    valkey.stop()
    assert galaxy.map(second, "allot.galaxy", tpv_configs=closed) == "wait"
    assert galaxy.map(third, "allot.galaxy", tpv_configs=opened).id == "here"
    valkey.start()
    assert galaxy.map(second, "allot.galaxy", tpv_configs=closed).id == "here"
    assert galaxy.map(third, "allot.galaxy", tpv_configs=closed) == "wait"
