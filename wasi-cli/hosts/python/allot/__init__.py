"""The allot rule engine: ``allot.load(["tools.yml"]).decide({"tool": "bwa"})``."""

from .authoring import advise, diff, fmt, inventory, lint, query, simulate, test, tools
from .errors import AllotError, EngineError, LoadError, RenderError
from .host import Host
from .rules import Document, Reply, Rules, load
from .sources import Source

__all__ = [
    "AllotError",
    "Document",
    "EngineError",
    "Host",
    "LoadError",
    "RenderError",
    "Reply",
    "Rules",
    "Source",
    "advise",
    "diff",
    "fmt",
    "inventory",
    "lint",
    "load",
    "query",
    "simulate",
    "test",
    "tools",
]
