"""The rule author's tools. Each is one request to the engine, and gives what the command prints as JSON."""

import base64
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from . import sources as rule_sources
from .errors import LoadError
from .rules import Document, Rules, call_without_rules
from .sources import Source

Jobs = Sequence[Mapping[str, Any]]
Paths = Sequence[str | os.PathLike[str]]


def _rule_files(sources: Source | Sequence[Source], variables: Mapping[str, Any] | None) -> Document:
    files = [rule_sources.read(source, at + 1) for at, source in enumerate(rule_sources.listed(sources))]
    return {"files": files, "variables": dict(variables or {})}


def _tool_files(paths: Paths) -> list[dict[str, str]]:
    return [rule_sources.read(path, at + 1) for at, path in enumerate(paths)]


def _histories(paths: Paths) -> list[dict[str, str]]:
    try:
        return [{"name": str(path), "base64": base64.b64encode(Path(path).read_bytes()).decode()} for path in paths]
    except OSError as error:
        raise LoadError(f"cannot read {error.filename}: {error.strerror}") from error


def lint(
    sources: Source | Sequence[Source],
    *,
    variables: Mapping[str, Any] | None = None,
    ignore: Sequence[str] = (),
    jobs: Jobs = (),
    tools: Paths = (),
) -> list[Document]:
    """Returns a diagnostic for every problem in the files, even in ones that cannot be loaded."""
    rules, given = _rule_files(sources, variables), [dict(job) for job in jobs]
    return list(call_without_rules("lint", rules=rules, ignore=list(ignore), jobs=given, tools=_tool_files(tools)))


def test(rules: Rules, suite: Source) -> Document:
    """Runs a suite against these rules, whichever files it names, and returns the report."""
    return dict(rules.call("test", suite=rule_sources.read(suite, 1)))


def diff(
    old: Rules,
    new: Source | Sequence[Source],
    *,
    variables: Mapping[str, Any] | None = None,
    jobs: Jobs | None = None,
    tools: Paths = (),
) -> Document:
    """Returns the jobs that change if the `new` files replace the `old` rules. Without `jobs`, it searches for some."""
    given = None if jobs is None else [dict(job) for job in jobs]
    return dict(old.call("diff", new=_rule_files(new, variables), jobs=given, tools=_tool_files(tools)))


def tools(paths: Paths) -> list[Document]:
    """Returns the tools in Galaxy's XML files, listings and lock files. Name the files of macros too."""
    return list(call_without_rules("tools", tools=_tool_files(paths)))


def query(rules: Rules, *, tools: Paths = (), **options: object) -> Document:
    """Returns `rows` of what each tool gets, and `notes`. The options are `where`, `without`, `user` and `roles`."""
    return dict(rules.call("query", tools=_tool_files(tools), **options))


def fmt(source: Source) -> str:
    """Returns the file's text, tidied. The file itself is left as it is."""
    return str(call_without_rules("format", file=rule_sources.read(source, 1)))


def inventory(listing: str | os.PathLike[str], *, destination: str | None = None) -> Document:
    """Returns the `nodes` in a scheduler's listing, and as `text` their YAML, or a rule file for a `destination`."""
    return dict(call_without_rules("inventory", listing=rule_sources.read(listing, 1), destination=destination))


def advise(history: Paths, rules: Rules | None = None, *, unnamed: str | None = None, **options: object) -> Document:
    """Returns the `report` on past jobs, as `text` and `markdown` too, and `rules`: a file to load last.

    The options are `floor`, `margin`, `max_step`, `exclude`, `include` and `top`, as for the command.
    """
    call = rules.call if rules else call_without_rules
    return dict(call("advise", history=_histories(history), unnamed=unnamed, options=options))


def simulate(
    history: Paths,
    rules: Rules | None = None,
    *,
    nodes: str | os.PathLike[str] | None = None,
    old: Source | Sequence[Source] | None = None,
    unnamed: str | None = None,
    **options: object,
) -> Document:
    """Returns the `report` on how long the history's jobs would wait, as `text` and `markdown` too.

    The options are `scheduler`, `backfill_interval`, `add`, `drain` and `load`, as for the command.
    """
    call = rules.call if rules else call_without_rules
    listing, before = nodes and rule_sources.read(nodes, 1), old and _rule_files(old, None)
    return dict(
        call("simulate", history=_histories(history), nodes=listing, old=before, unnamed=unnamed, options=options)
    )
