"""Runs one instance of the engine: the WebAssembly module, or a native command on pipes."""

import contextlib
import ctypes
import hashlib
import importlib.metadata
import logging
import os
import platform
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

import wasmtime

from .errors import EngineError

log = logging.getLogger(__name__)

BUNDLED = Path(__file__).with_name("allot-embedded.wasm")

#: Turns one question of the engine into its answer. It must not raise.
Answerer = Callable[[bytes], bytes]


class Instance(Protocol):
    def exchange(self, request: bytes, answer: Answerer) -> bytes:
        """Returns the reply to one request. After an ``EngineError`` the instance is of no more use."""


def start(engine: Path) -> Instance:
    return WasmInstance(engine) if engine.suffix == ".wasm" else CommandInstance(engine)


class _Runtime:
    """What all instances in a process share. wasmtime's table of host functions is not safe to grow in threads."""

    def __init__(self) -> None:
        self.engine = wasmtime.Engine()
        self.linker = wasmtime.Linker(self.engine)
        self.linker.define_wasi()
        i32 = wasmtime.ValType.i32
        self.linker.define_func("allot", "ask", wasmtime.FuncType([i32(), i32()], [i32()]), _ask)
        self.modules: dict[Path, wasmtime.Module] = {}


_runtime: _Runtime | None = None
_starting = threading.Lock()
_current = threading.local()


def _renew_lock() -> None:
    global _starting
    _starting = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


def _ask(address: int, length: int) -> int:
    exchange: tuple[WasmInstance, Answerer] = _current.exchange
    instance, answer = exchange
    return instance.write(answer(instance.read(address & 0xFFFFFFFF, length)))


class WasmInstance:
    """The module gets no files, network or environment: only what it is sent."""

    def __init__(self, path: Path) -> None:
        global _runtime
        try:
            with _starting:
                _runtime = _runtime or _Runtime()
                if path not in _runtime.modules:
                    _runtime.modules[path] = compile_cached(_runtime.engine, path)
                self._store = wasmtime.Store(_runtime.engine)
                self._store.set_wasi(wasmtime.WasiConfig())
                exports: Any = _runtime.linker.instantiate(self._store, _runtime.modules[path]).exports(self._store)
            self._memory, self._reserve, self._handle = (
                exports[name] for name in ("memory", "allot_reserve", "allot_handle")
            )
        except (OSError, KeyError, wasmtime.WasmtimeError, wasmtime.Trap) as error:
            raise EngineError(f"cannot start the engine {path}: {error}") from error
        self._inbox = self._capacity = 0

    def _address(self, offset: int, length: int) -> int:
        if offset + length > self._memory.data_len(self._store):
            raise EngineError("the engine named bytes outside its memory")
        return ctypes.addressof(self._memory.data_ptr(self._store).contents) + offset

    def read(self, offset: int, length: int) -> bytes:
        return ctypes.string_at(self._address(offset, length), length)

    def write(self, message: bytes) -> int:
        if len(message) > self._capacity:
            self._capacity = max(len(message), 1 << 16)
            self._inbox = self._reserve(self._store, self._capacity) & 0xFFFFFFFF
        ctypes.memmove(self._address(self._inbox, len(message)), message, len(message))
        return len(message)

    def exchange(self, request: bytes, answer: Answerer) -> bytes:
        outer = getattr(_current, "exchange", None)
        _current.exchange = self, answer
        try:
            packed = self._handle(self._store, self.write(request))
            return self.read(packed >> 32 & 0xFFFFFFFF, packed & 0xFFFFFFFF)
        except (wasmtime.Trap, wasmtime.WasmtimeError) as error:
            raise EngineError(f"the engine stopped: {error}") from error
        finally:
            _current.exchange = outer


def _cache_folder() -> Path | None:
    """The cache holds machine code, so a folder that others can write to is not used."""
    try:
        base = os.environ.get("ALLOT_CACHE") or Path(
            os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "allot"
        )
        folder = Path(base, "compiled")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except (OSError, RuntimeError) as error:
        log.warning("The engine is compiled at every start, as it cannot be cached (%s). Set ALLOT_CACHE.", error)
        return None
    if hasattr(os, "geteuid") and (status.st_uid != os.geteuid() or status.st_mode & 0o022):
        log.warning("The engine is compiled at every start, as others can write to %s. Set ALLOT_CACHE.", folder)
        return None
    return folder


def compile_cached(
    engine: wasmtime.Engine, path: Path, on_compiling: Callable[[], None] = lambda: None
) -> wasmtime.Module:
    code = path.read_bytes()
    folder = _cache_folder()
    if folder is None:
        return wasmtime.Module(engine, code)
    version = importlib.metadata.version("wasmtime")
    cached = folder / f"{hashlib.sha256(code).hexdigest()[:32]}-{version}-{platform.machine()}.cwasm"
    # A missing or damaged file, or one made for another processor, is made again.
    with contextlib.suppress(wasmtime.WasmtimeError, OSError):
        return wasmtime.Module.deserialize_file(engine, str(cached))
    on_compiling()
    module = wasmtime.Module(engine, code)
    try:
        with tempfile.TemporaryDirectory(dir=folder) as staging:
            staged = Path(staging, cached.name)
            staged.write_bytes(module.serialize())
            staged.replace(cached)
    except OSError as error:
        log.warning("Cannot cache the compiled engine: %s", error)
    return module


class CommandInstance:
    """``allot serve``, as a child process."""

    def __init__(self, path: Path) -> None:
        try:
            process = subprocess.Popen([path, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            raise EngineError(f"cannot start the engine {path}: {error}") from error
        assert process.stdin and process.stdout
        self._input, self._output = process.stdin, process.stdout
        weakref.finalize(self, _stop, process, os.getpid())

    def exchange(self, request: bytes, answer: Answerer) -> bytes:
        while True:
            try:
                self._input.write(request + b"\n")
                self._input.flush()
                line = self._output.readline()
            except OSError as error:
                raise EngineError(f"the engine stopped: {error}") from error
            if not line.endswith(b"\n"):
                raise EngineError("the engine stopped before it replied")
            if not line.startswith(b'{"ask":'):
                return line
            request = answer(line)


def _stop(process: "subprocess.Popen[bytes]", owner: int) -> None:
    if os.getpid() == owner:
        with contextlib.suppress(OSError), process:
            process.kill()
