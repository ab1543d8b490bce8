"""Both wheels, installed as the manual says, outside the checkout and with no Rust on the path."""

import os
import re
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
WHEELS = {kind: Path(os.environ[f"{kind.upper()}_WHEEL"]) for kind in ("portable", "native")}
RULES = "tools:\n  bwa: {cores: 4, mem: 8, gpu: 1}\ndestinations:\n  local: {runner: local}\n"


@pytest.fixture
def shell(tmp_path):
    path = [tmp_path / "bin", Path(sys.executable).parent, *os.environ["PATH"].split(":")]
    path = ":".join(str(folder) for folder in path if not shutil.which("cargo", path=folder))
    homes = {"UV_TOOL_DIR": "tools", "UV_TOOL_BIN_DIR": "bin", "PRE_COMMIT_HOME": "hooks", "RUNNER_TEMP": "runner"}
    env = {**os.environ, "PATH": path, **{name: str(tmp_path / folder) for name, folder in homes.items()}}
    (tmp_path / "allot.yml").write_text("version: 1\nrules: [rules.yml]\n")
    (tmp_path / "rules.yml").write_text(RULES)

    def start(line):
        return subprocess.Popen(["bash", "-ec", line], cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True)

    return start


@pytest.mark.parametrize("kind", WHEELS)
def test_the_wheel_is_the_whole_command(shell, kind):
    decided = shell(f"uv tool install --quiet --python {sys.executable} {WHEELS[kind]}; allot decide --tool bwa")
    assert decided.communicate()[0].startswith("local: 4 cores")
    with shell("exec allot play") as server:
        try:
            page = server.stdout.readline().split("#")[0]
            assert urllib.request.urlopen(f"{page}engine.wasm").read(4) == b"\0asm"
        finally:
            server.terminate()


def test_pre_commit_installs_it(shell, tmp_path):
    config = re.search(r"```yaml\n(repos:.*?)```", (ROOT / "docs/review/reviewing.md").read_text(), re.DOTALL)[1]
    (tmp_path / ".pre-commit-config.yaml").write_text(re.sub(r"https://\S+\.whl", WHEELS["native"].as_uri(), config))
    hook = shell("git init -q; git add .; pre-commit run --all-files")
    assert "did you mean `gpus`" in hook.communicate()[0]
    assert hook.returncode == 1


def test_the_action_installs_the_wheel_of_its_release_that_fits_best(shell):
    download = f'gh() {{ cp {WHEELS["portable"]} {WHEELS["native"]} "${{@: -1}}"; }}; export -f gh'
    install = (
        f"GITHUB_PATH=added ALLOT_WHEEL= ALLOT_REF=v1 ALLOT_REPOSITORY=a/b {ROOT}/wasi-cli/hosts/github/install.sh"
    )
    listed = shell(f'{download}; {install} >&2; "$(cat added)/allot" --version; ls runner/allot/lib/*/*/allot_command')
    assert {"0.1.0", "allot"} <= set(listed.communicate()[0].split()[1:])
