"""Answers the engine's questions with real Python objects and modules."""

import importlib
import itertools
import logging
import operator
from collections.abc import Callable, Mapping
from typing import Any

from .wire import Wire

log = logging.getLogger("allot.rule_code")

_BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "@": operator.matmul,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda item, container: item in container,
    "isinstance": isinstance,
}
_UNARY: dict[str, Callable[[Any], Any]] = {
    "-": operator.neg,
    "+": operator.pos,
    "~": operator.invert,
    "abs": abs,
    "len": len,
}


def _import(module: str, member: str | None) -> object:
    if member is None:
        return importlib.import_module(module)
    imported = __import__(module, fromlist=[member])
    if not hasattr(imported, member):
        raise ImportError(f"cannot import name {member!r} from {module!r}")
    return getattr(imported, member)


def _leave(of: Any, error: BaseException | None) -> bool:
    return bool(of.__exit__(type(error) if error else None, error, error.__traceback__ if error else None))


#: What each question does, with the question's own keys as arguments.
_USES: dict[str, Callable[..., Any]] = {
    "import": _import,
    "attribute": lambda of, name: getattr(of, name),
    "set_attribute": lambda of, name, value: setattr(of, name, value),
    "call": lambda of, method, args, keywords: (getattr(of, method) if method else of)(*args, **keywords),
    "item": lambda of, key: of[key],
    "set_item": lambda of, key, value: operator.setitem(of, key, value),
    "delete_item": lambda of, key: operator.delitem(of, key),
    "operator": lambda symbol, operands: (_BINARY if len(operands) == 2 else _UNARY)[symbol](*operands),
    "truth": lambda of: bool(of),
    "text": lambda of, repr, spec: f"{of!r}" if repr else format(of, spec) if spec else f"{of!s}",
    "iterate": lambda of: list(of) if hasattr(of, "__len__") else iter(of),
    "next": lambda of: list(itertools.islice(of, 1)),
    "enter": lambda of: of.__enter__(),
    "exit": _leave,
}


class Host:
    """Lets one decision's rule code use ``roots`` (such as ``app``), import any module and open files.

    That code can then do whatever this process can. With ``trusted=False`` every such use is refused.
    """

    def __init__(self, roots: Mapping[str, object] | None = None, *, trusted: bool = True) -> None:
        self.roots = {"open": open, **(roots or {})}
        self.trusted = trusted
        self.wire = Wire({name: self.roots[name] for name in ("job", "tool", "user") if self.roots.get(name)})

    def offer(self) -> dict[str, Any]:
        """What the engine is told before it decides."""
        return {"log_level": log.getEffectiveLevel()}

    def answer(self, question: dict[str, Any]) -> dict[str, Any]:
        """Override this to see, refuse or add to what rule code asks."""
        use = question["ask"]
        if use == "log":
            log.log(question["level"], "%s", question["message"])
            return {"value": None}
        if not self.trusted:
            return {"refuse": "rule code may not use this host's objects and modules"}
        if use == "root" and question["name"] in self.roots:
            return {"value": self.wire.encode(self.roots[question["name"]])}
        if use not in _USES:
            return {"refuse": f"this host has no {question.get('name', use)}"}
        try:
            result = _USES[use](**{key: self.wire.decode(data) for key, data in question.items() if key != "ask"})
            is_listing = use == "iterate" and isinstance(result, list)
            return {"value": [self.wire.encode(item) for item in result] if is_listing else self.wire.encode(result)}
        except Exception as error:
            return {"raise": self.wire.describe(error)}
