"""Runs the command's WASI module, with the whole file system in reach, as the native command has it."""

import ctypes
import os
import struct
import sys
from pathlib import Path
from typing import Any

import wasmtime
from allot.engine import compile_cached

from .launcher import Launcher

WASI = "wasi_snapshot_preview1"


def run(path: Path, arguments: list[str]) -> int:
    settings = wasmtime.WasiConfig()
    settings.argv = ["allot", *map(_text, arguments)]
    settings.env = [(_text(name), _text(value)) for name, value in {**os.environ, "PWD": os.getcwd()}.items()]
    settings.inherit_stdin()
    settings.inherit_stdout()
    settings.inherit_stderr()
    settings.preopen_dir("/", "/")
    store = wasmtime.Store(wasmtime.Engine())
    store.set_wasi(settings)
    module = compile_cached(store.engine, path, _say_why_it_is_slow)
    exports: Any = _linker(store.engine).instantiate(store, module).exports(store)
    try:
        exports["_start"](store)
    except wasmtime.ExitTrap as ended:
        return int(ended.code)
    except (wasmtime.Trap, wasmtime.WasmtimeError) as error:
        print(f"error: allot stopped: {error}", file=sys.stderr)
        return 2
    return 0


def _text(given: str) -> str:
    """WASI takes only UTF-8."""
    return os.fsencode(given).decode(errors="replace")


def _say_why_it_is_slow() -> None:
    if sys.stderr.isatty():
        print("note: allot is being compiled for this machine, which happens only once", file=sys.stderr)


def _linker(engine: wasmtime.Engine) -> wasmtime.Linker:
    launcher, reply = Launcher(), b""

    def address(caller: Any, offset: int) -> int:
        return ctypes.addressof(caller["memory"].data_ptr(caller).contents) + (offset & 0xFFFFFFFF)

    def piece(caller: Any, offset: int) -> tuple[int, int]:
        start, length = struct.unpack("<II", ctypes.string_at(address(caller, offset), 8))
        return address(caller, start), length

    def send(caller: Any, _socket: int, pieces: int, _count: int, _flags: int, length: int) -> int:
        nonlocal reply
        reply = launcher.answer(ctypes.string_at(*piece(caller, pieces)))
        ctypes.memmove(address(caller, length), struct.pack("<I", len(reply)), 4)
        return 0

    def receive(caller: Any, _socket: int, pieces: int, *_others: int) -> int:
        ctypes.memmove(piece(caller, pieces)[0], reply, len(reply))
        return 0

    def taking(count: int) -> wasmtime.FuncType:
        return wasmtime.FuncType([wasmtime.ValType.i32() for _ in range(count)], [wasmtime.ValType.i32()])

    linker = wasmtime.Linker(engine)
    linker.define_wasi()
    linker.allow_shadowing = True
    linker.define_func(WASI, "sock_send", taking(5), send, access_caller=True)
    linker.define_func(WASI, "sock_recv", taking(6), receive, access_caller=True)
    return linker
