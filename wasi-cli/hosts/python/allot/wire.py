"""Python values as they cross to the engine and back: plain data is copied, and all else becomes a handle."""

import builtins
import datetime
import decimal
import importlib
import math
from collections import OrderedDict
from collections.abc import Iterator
from typing import Any

#: Larger or deeper containers cross as handles, so a rule pays only for the items that it reads.
MOST_ITEMS = 1000
MOST_DEPTH = 25

_MOMENTS: dict[str, Any] = {"$date": datetime.date, "$datetime": datetime.datetime, "$time": datetime.time}
_MOMENT_TAGS = {kind: tag for tag, kind in _MOMENTS.items()}
_CONTAINERS = (list, tuple, set, frozenset, dict, OrderedDict, bytes)


def dotted(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


class Wire:
    """Holds the objects behind one decision's handles."""

    def __init__(self, roots: dict[str, object]) -> None:
        self._roots = {id(value): name for name, value in roots.items()}
        self._objects: list[object] = []
        self._numbers: dict[int, int] = {}
        self._raised: dict[str, BaseException] = {}

    def encode(self, value: Any, within: tuple[int, ...] = ()) -> Any:
        kind = type(value)
        if value is None or kind is bool or kind is str or (kind is int and -(2**63) <= value < 2**63):
            return value
        if kind is float:
            return value if math.isfinite(value) else {"$float": repr(value)}
        if kind in _MOMENT_TAGS:
            return {_MOMENT_TAGS[kind]: value.isoformat()}
        if kind is datetime.timedelta:
            return {"$timedelta": [value.days, value.seconds, value.microseconds]}
        if isinstance(value, BaseException):
            described = self.describe(value)
            return {"$exception": described["classes"], "args": described["args"]}
        if kind in _CONTAINERS and len(value) <= MOST_ITEMS and len(within) < MOST_DEPTH and id(value) not in within:
            return self._encode_container(value, (*within, id(value)))
        return self.handle(value, within)

    def _encode_container(self, value: Any, within: tuple[int, ...]) -> Any:
        if isinstance(value, dict):
            if all(type(key) is str and not key.startswith("$") for key in value):
                return {key: self.encode(item, within) for key, item in value.items()}
            return {"$dict": [[self.encode(key, within), self.encode(item, within)] for key, item in value.items()]}
        items = [self.encode(item, within) for item in value]
        if isinstance(value, list):
            return items
        return {"$tuple" if isinstance(value, tuple) else "$bytes" if isinstance(value, bytes) else "$set": items}

    def handle(self, value: Any, within: tuple[int, ...] = ()) -> dict[str, Any]:
        number = self._numbers.setdefault(id(value), len(self._objects))
        if number == len(self._objects):
            self._objects.append(value)
        handle: dict[str, Any] = {"$handle": number}
        kind = type(value)
        if id(value) in self._roots:
            handle["root"] = self._roots[id(value)]
        elif issubclass(kind, type):
            handle["class"] = dotted(value)
        elif issubclass(kind, Iterator):
            handle["iterator"] = True
        elif issubclass(kind, str):
            handle["plain"] = str.__str__(value)
        elif issubclass(kind, (float, decimal.Decimal)):
            handle["plain"] = self.encode(float(value))
        elif issubclass(kind, int) and abs(value) < 2**63:
            handle["plain"] = int(value)
        elif (
            issubclass(kind, dict) and len(value) <= MOST_ITEMS and len(within) < MOST_DEPTH and id(value) not in within
        ):
            handle["plain"] = self._encode_container(value, (*within, id(value)))
        return handle

    def describe(self, error: BaseException) -> dict[str, Any]:
        """Gives the arguments that make ``str(error)`` the same in a rule as here."""
        classes = [dotted(kind) for kind in type(error).__mro__[:-1]]
        self._raised[classes[0]] = error
        is_plain = type(error).__str__ in (BaseException.__str__, KeyError.__str__)
        args = (
            [error.failure_message] if hasattr(error, "failure_message") else error.args if is_plain else [str(error)]
        )
        return {"classes": classes, "args": [self.encode(argument) for argument in args]}

    def decode(self, data: Any) -> Any:
        if isinstance(data, list):
            return [self.decode(item) for item in data]
        if not isinstance(data, dict):
            return data
        tag = next(iter(data), "")
        if not tag.startswith("$"):
            return {key: self.decode(item) for key, item in data.items()}
        content = self.decode(data[tag])
        if tag == "$handle":
            return self._objects[content]
        if tag in _MOMENTS:
            return _MOMENTS[tag].fromisoformat(content)
        if tag in ("$timedelta", "$slice"):
            return datetime.timedelta(*content) if tag == "$timedelta" else slice(*content)
        if tag == "$class":
            module, _, name = content.rpartition(".")
            return getattr(importlib.import_module(module), name)
        if tag == "$exception":
            return self._raised.get(content[0]) or _nearest_builtin(content)(*self.decode(data["args"]))
        return {"$tuple": tuple, "$set": set, "$dict": dict, "$bytes": bytes, "$float": float}[tag](content)


def _nearest_builtin(classes: list[str]) -> Any:
    names = (name.removeprefix("builtins.") for name in classes if name.startswith("builtins."))
    return getattr(builtins, next(names, "Exception"))
