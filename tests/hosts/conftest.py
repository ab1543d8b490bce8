"""What the adapters' tests share. `cargo xtask test wheel galaxy adapters` sets up their environments."""

import os
import socket
import subprocess
import time

import pytest


def pytest_addoption(parser):
    mixes = os.environ.get("ALLOT_MIXES", "16")
    parser.addoption(
        "--mixes", type=int, default=mixes, help="how many mixes of Slurm's options to try; 300 is in full"
    )
    parser.addoption("--mixes-seed", type=int, default=os.environ.get("ALLOT_MIXES_SEED", "1"))


@pytest.fixture(scope="session")
def command():
    """The native command."""
    return os.environ["ALLOT"]


class Valkey:
    """A real server on loopback that keeps its data on disk, so that it can be stopped and started again."""

    def __init__(self, folder):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"valkey://127.0.0.1:{self.port}/0"
        self.folder = folder

    def start(self):
        import redis

        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--dir", self.folder, "--appendonly", "yes"]
        self.process = subprocess.Popen([os.environ["VALKEY_SERVER"], *options], stdout=subprocess.DEVNULL)
        self.client = redis.Redis("127.0.0.1", self.port, decode_responses=True)
        for _ in range(600):
            try:
                return self.client.dbsize()
            except redis.RedisError:
                time.sleep(0.05)
        pytest.fail("Valkey did not start")

    def stop(self):
        self.process.terminate()
        self.process.wait()


@pytest.fixture
def valkey(tmp_path):
    server = Valkey(tmp_path)
    server.start()
    yield server
    server.stop()
