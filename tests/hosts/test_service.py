"""The HTTP service beside real programs: curl, schemathesis, Valkey, TLS clients and Prometheus's parser."""

import contextlib
import http.client
import itertools
import json
import os
import re
import socket
import ssl
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

ROOT = Path(__file__).parents[2]
RULES = ROOT / "docs/samples/service/rules.yml"


@pytest.fixture
def start(tmp_path):
    started = []

    def start(*words):
        started.append(subprocess.Popen(list(map(str, words)), cwd=tmp_path, stdout=subprocess.PIPE, text=True))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def serve(start, *words):
    process = start(os.environ["ALLOT"], "serve", "--http", "0", *words)
    process.port = int(process.stdout.readline().rsplit(":")[-1])
    return process


def ask(server, path, body=None, **tls):
    kind = http.client.HTTPSConnection if tls else http.client.HTTPConnection
    with contextlib.closing(kind("127.0.0.1", server.port, timeout=60, **tls)) as connection:
        connection.request("GET" if body is None else "POST", path, body and json.dumps(body))
        response = connection.getresponse()
        return response.status, response.read().decode()


def test_the_manuals_lines_print_what_it_shows():
    script, shown = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs/embed/service.md").read_text(), re.DOTALL)
    env = {**os.environ, "PATH": f"{Path(os.environ['ALLOT']).parent}:{os.environ['PATH']}"}
    printed = subprocess.check_output(["bash", "-c", script], cwd=ROOT, env=env, text=True)
    assert re.fullmatch(re.escape(shown).replace(r"\.\.\.", ".*"), printed), printed


def test_the_description_passes_schemathesis_and_the_metrics_parse(start, tmp_path):
    server, examples = serve(start, RULES), os.environ.get("ALLOT_EXAMPLES", "10")
    # One target stands for the seven, which differ only in their name.
    flags = ["--checks", "all", "--max-examples", examples, "--seed", "1", "--exclude-path-regex", "render/[^s]"]
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"http://127.0.0.1:{server.port}/openapi.json"]
    subprocess.run([*command, *flags], cwd=tmp_path, check=True)
    families = {family.name for family in text_string_to_metric_families(ask(server, "/metrics")[1])}
    assert {"allot_decisions", "allot_response_seconds", "allot_rules_stale"} <= families


def test_only_a_signed_certificate_gets_in(start, tmp_path):
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout {0}.key -out {0}.crt -subj /CN={0} {1}"
    leaf = "-addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1"
    for name, flags in ("ca", ""), ("signed", f"{leaf} -CA ca.crt -CAkey ca.key"), ("stranger", leaf):
        subprocess.run(make.format(name, flags).split(), cwd=tmp_path, check=True, capture_output=True)
    server = serve(start, RULES, "--tls-cert", "signed.crt", "--tls-key", "signed.key", "--client-ca", "ca.crt")

    def status(name, path="/metrics"):
        context = ssl.create_default_context(cafile=tmp_path / "ca.crt")
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if name:
            context.load_cert_chain(tmp_path / f"{name}.crt", tmp_path / f"{name}.key")
        return ask(server, path, context=context)[0]

    assert [status("signed"), status(None), status(None, "/readyz")] == [200, 401, 200]
    with pytest.raises(OSError):
        status("stranger")


def test_overload_gets_503_while_health_answers_and_slow_clients_are_let_go(start, tmp_path):
    (tmp_path / "slow.yml").write_text("tools: {bwa: {rules: [{if: true, execute: 'while True: pass'}]}}")
    server = serve(start, RULES, "slow.yml", "--threads", "1")
    idle = [socket.create_connection(("127.0.0.1", server.port), timeout=60) for _ in range(2)]
    idle[1].sendall(b"POST /v1/decide HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{")
    with ThreadPoolExecutor(200) as pool:
        statuses = pool.map(lambda _: ask(server, "/v1/decide", {"tool": "bwa"})[0], range(200))
        assert ask(server, "/healthz")[0] == 200
        assert set(statuses) == {200, 503}
    assert [each.recv(12) for each in idle] == [b"", b"HTTP/1.1 408"]
    crowd = [socket.create_connection(("127.0.0.1", server.port), timeout=60) for _ in range(901)]
    assert crowd[-1].recv(12) == b"HTTP/1.1 503"
    for each in idle + crowd:
        each.close()


def test_three_replicas_never_exceed_a_pool_while_they_and_valkey_are_killed(start, tmp_path):
    def start_valkey():
        durable = ["--appendonly", "yes", "--appendfsync", "always", "--loglevel", "nothing"]
        return start(os.environ["VALKEY_SERVER"], "--port", "0", "--unixsocket", tmp_path / "v", *durable)

    (tmp_path / "small.yml").write_text("tools: {bwa: {cores: 2}}")
    flags = [RULES, "small.yml", "--pool-store", f"unix://{tmp_path}/v"]
    valkey, replicas = start_valkey(), [serve(start, *flags) for _ in range(3)]
    turns, lock, is_done = itertools.count(), threading.Lock(), threading.Event()
    running, seen = set(), []

    def insist(path, job):
        """As a caller must: with no answer, the job may have been counted, so it is asked about again."""
        while True:
            with contextlib.suppress(OSError, http.client.HTTPException):
                status, body = ask(replicas[next(turns) % 3], path, job)
                if status == 200 and json.loads(body).get("status") != "wait":
                    return
            assert time.monotonic() < deadline
            time.sleep(0.005)

    def run_jobs(name):
        for number in itertools.takewhile(lambda _: not is_done.is_set(), itertools.count()):
            job = {"id": f"{name}-{number}", "tool": "bwa", "user": "ann"}
            insist("/v1/decide", job)
            with lock:
                running.add(job["id"])
                seen.append(2 * len(running))
            # Some outlast a restart, and so must be remembered across it.
            time.sleep(1.5 if name < 2 else 0.02)
            with lock:
                running.remove(job["id"])
            insist("/v1/release", job)

    deadline = time.monotonic() + 240
    with ThreadPoolExecutor(10) as pool:
        callers = [pool.submit(run_jobs, name) for name in range(10)]
        for turn in range(9):
            before = len(seen)
            while len(seen) < before + 15 and time.monotonic() < deadline:
                time.sleep(0.05)
            replicas[turn % 3].kill()
            replicas[turn % 3] = serve(start, *flags)
            if turn % 2:
                valkey.kill()
                valkey.wait()
                valkey = start_valkey()
        is_done.set()
        [caller.result() for caller in callers]
    assert max(seen) == 8

    brief = serve(start, *flags, "--hold", "1s")
    for number in range(4):
        ask(brief, "/v1/decide", {"id": number, "tool": "bwa", "user": "ann"})
    insist("/v1/decide", {"id": "after they expire", "tool": "bwa", "user": "ann"})
