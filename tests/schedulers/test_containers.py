"""A real shell splits what allot renders, and the real Docker client parses it for a stand-in engine."""

import csv
import http.server
import json
import os
import shutil
import socketserver
import threading

import pytest
from judged import BROKEN_LINE_NAMES, CACHE, ONE_LINE_NAMES, literal, output, render


class Engine(http.server.BaseHTTPRequestHandler):
    def answer(self, status=200, body=b""):
        self.send_response(status)
        for name, value in {"Api-Version": "1.45", "Ostype": "linux", "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_HEAD = do_GET = answer

    def do_POST(self):
        self.server.created = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.answer(201, b'{"Id": "made-up"}')

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def create(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docker")
    client = shutil.which("docker") or CACHE / "docker/bin/docker"

    def container(arguments, **variables):
        line = f'"$0" --config "$1" --host "unix://$1/socket" create {arguments.strip()} image'
        output("sh", "-c", line, client, folder, env={"PATH": os.environ["PATH"], **variables})
        return server.created

    with socketserver.UnixStreamServer(str(folder / "socket"), Engine) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield container
        server.shutdown()


def test_docker_reads_sizes_and_the_count(create):
    host = create(render("docker", {"cores": 1.5, "mem": 1.5, "accelerator": "cuda:2"}))["HostConfig"]
    assert (host["NanoCpus"], host["Memory"]) == (1_500_000_000, 1536 * 1024**2)
    assert [request["Count"] for request in host["DeviceRequests"]] == [2]


def test_docker_is_given_amds_devices(create):
    host = create(render("docker", {"accelerator": "rocm"}))["HostConfig"]
    assert [device["PathOnHost"] for device in host["Devices"]] == ["/dev/kfd", "/dev/dri"]
    assert not host["DeviceRequests"]


def test_inside_a_batch_job_docker_gets_the_cards_that_the_job_was_given(create):
    destination = {"runner": "slurm", "params": {"docker_run_extra_arguments": "{render.docker}"}}
    arguments = json.loads(render("json", {"gpus": 2}, destination))["params"]["docker_run_extra_arguments"]
    (request,) = create(arguments, SLURM_JOB_GPUS="2,3", CUDA_VISIBLE_DEVICES="0,1")["HostConfig"]["DeviceRequests"]
    assert (request["DeviceIDs"], request["Count"]) == (["2", "3"], 0)


@pytest.mark.parametrize("name", ONE_LINE_NAMES + BROKEN_LINE_NAMES[:1])
def test_an_awkward_value_stays_text_for_docker(create, name):
    assert create(render("docker", {"env": [{"name": "NOTE", "value": literal(name)}]}))["Env"] == [f"NOTE={name}"]


@pytest.mark.parametrize("name", [f"{name}." for name in ONE_LINE_NAMES + BROKEN_LINE_NAMES[:1]])
def test_an_awkward_value_stays_one_argument_for_apptainer(name):
    arguments = render("apptainer", {"accelerator": "rocm", "env": [{"name": "NOTE", "value": literal(name)}]})
    *flags, pair, _ = output("sh", "-c", f"printf '%s\\0' {arguments}").split("\0")
    assert flags == ["--rocm", "--no-eval", "--env"]
    # Apptainer reads the argument as CSV when it holds more than one `=`.
    assert (next(csv.reader([pair])) if pair.count("=") > 1 else [pair]) == [f"NOTE={name}"]


@pytest.mark.parametrize(
    ("given", "passed"), [({"CUDA_VISIBLE_DEVICES": "2,3"}, ["--env=CUDA_VISIBLE_DEVICES=2,3"]), ({}, [])]
)
def test_inside_a_batch_job_apptainer_is_told_the_cards_that_the_job_was_given(given, passed):
    destination = {"params": {"singularity_run_extra_arguments": "{render.apptainer}"}}
    [arguments] = json.loads(render("json", {"gpus": 2}, destination))["params"].values()
    assert output("/bin/sh", "-uc", f"printf '%s\\n' {arguments}", env=given).split() == ["--nv", *passed]
