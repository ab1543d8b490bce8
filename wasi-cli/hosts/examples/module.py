"""A host on bare wasmtime, without allot's Python package. Usage: python module.py allot-embedded.wasm"""

import json
import sys
from pathlib import Path
from typing import Any

import wasmtime


def answer(question: dict[str, Any]) -> dict[str, Any]:
    if question["ask"] == "root" and question["name"] == "app":
        return {"value": {"$handle": 0}}
    if question["ask"] == "call" and question["method"] == "queue_length":
        return {"value": 250}
    return {"refuse": "this host has only app.queue_length"}


def read(address: int, length: int) -> Any:
    return json.loads(exports["memory"].read(store, address, address + length))


def write(message: object) -> int:
    encoded = json.dumps(message).encode()
    exports["memory"].write(store, encoded, exports["allot_reserve"](store, len(encoded)))
    return len(encoded)


def exchange(request: object) -> Any:
    packed = exports["allot_handle"](store, write(request))
    return read(packed >> 32, packed & 0xFFFFFFFF)


store = wasmtime.Store()
store.set_wasi(wasmtime.WasiConfig())
linker = wasmtime.Linker(store.engine)
linker.define_wasi()
signature = wasmtime.FuncType([wasmtime.ValType.i32(), wasmtime.ValType.i32()], [wasmtime.ValType.i32()])
linker.define_func("allot", "ask", signature, lambda address, length: write(answer(read(address, length))))
exports: Any = linker.instantiate(store, wasmtime.Module.from_file(store.engine, sys.argv[1])).exports(store)

rules = {"name": "rules.yml", "text": Path(__file__).with_name("rules.yml").read_text()}
exchange({"do": "load", "protocol": 1, "files": [rules]})
decision = exchange({"do": "decide", "job": {"tool": "aligner"}, "host": {}})["decision"]
print(f"{decision['destination']}: {decision['cores']} cores, {decision['mem']} GiB")
