"""The ``allot`` command. It is a package of its own so that the native command starts without loading wasmtime."""

import os
import signal
import sys
from pathlib import Path

FOLDER = Path(__file__).parent


def main() -> int:
    os.environ.setdefault("ALLOT_PLAYGROUND", str(FOLDER / "playground"))
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if (FOLDER / "allot").exists():
        os.execv(FOLDER / "allot", ["allot", *sys.argv[1:]])
    from .wasi import run

    return run(FOLDER / "allot.wasm", sys.argv[1:])
