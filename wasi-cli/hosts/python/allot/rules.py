"""A loaded rule set, served by as many engine instances as there are threads deciding at once."""

import json
import logging
import os
import threading
import time
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import engine as engines
from . import sources as rule_sources
from .errors import AllotError, EngineError, LoadError, RenderError
from .host import Host
from .sources import Source

log = logging.getLogger(__name__)

#: A job or a decision.
Document = dict[str, Any]
#: The engine's whole reply: ``decision``, and whatever else was asked for.
Reply = dict[str, Any]

PROTOCOL = 1

_encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def _encode(message: object) -> bytes:
    return _encoder.encode(message).encode(errors="replace")


@dataclass
class _Edition:
    """One good state of the rule files, and the idle instances that hold it."""

    files: list[dict[str, str]]
    load_request: bytes
    loaded: dict[str, Any] = field(default_factory=dict)
    idle: list[engines.Instance] = field(default_factory=list)


class Rules:
    """Made by :func:`load`. One object may be used by many threads, and after a fork."""

    def __init__(
        self, sources: Sequence[Source], variables: Mapping[str, Any], reload_every: float | None, engine: Path
    ) -> None:
        self._sources = [rule_sources.anchored(source) for source in sources]
        self._variables = dict(variables)
        self._reload_every = reload_every
        self._engine = engine
        self._reloading = threading.Lock()
        self._checked_at = time.monotonic()
        self._fingerprint = rule_sources.fingerprint(self._sources)
        self._edition = self._read()
        _all_rules.add(self)

    @property
    def warnings(self) -> list[dict[str, Any]]:
        """Diagnostics that did not stop the rules from loading, such as an unknown key."""
        return list(self._edition.loaded["warnings"])

    @property
    def pool_store(self) -> dict[str, Any] | None:
        """The rules' ``global.resource_pool_store``."""
        store: dict[str, Any] | None = self._edition.loaded["pool_store"]
        return store

    def decide(
        self, job: Mapping[str, Any], *, random: bool = True, seed: int | None = None, host: Host | None = None
    ) -> Document:
        """Returns the decision. With ``random=False`` each draw gives its likeliest outcome."""
        decision: Document = self.request(job, random=random, seed=seed, host=host)["decision"]
        return decision

    def explain(self, job: Mapping[str, Any], *, host: Host | None = None) -> str:
        """Returns the decision and its reasons, as text."""
        reply = self.request(job, random=False, host=host, explain=True)
        return str(reply.get("explanation") or reply["decision"]["message"])

    def render(self, job: Mapping[str, Any], target: str, *, random: bool = True, **settings: object) -> Reply:
        """Returns the ``decision``, its ``text`` for a target such as ``slurm``, that as ``data``, and ``warnings``.

        The settings are those of a destination's ``render`` key, such as ``lossy=True``.
        """
        reply = self.request(job, random=random, render=target, settings=settings)
        if "rendered" not in reply:
            raise RenderError(reply.get("not_rendered") or reply["decision"]["message"], reply["decision"])
        return {"decision": reply["decision"], **reply["rendered"]}

    def request(
        self,
        job: Mapping[str, Any],
        *,
        random: bool = True,
        seed: int | None = None,
        host: Host | None = None,
        **options: object,
    ) -> Reply:
        """Sends a ``decide`` request with any other keys of the embedding protocol, and returns the whole reply."""
        if seed is None and random:
            seed = int.from_bytes(os.urandom(6), "big")
        message: Document = {"do": "decide", "job": dict(job), "seed": seed, "now": time.time_ns() // 1000, **options}
        if host:
            message["host"] = host.offer()
        return self._send(message, host)

    def call(self, name: str, /, **keys: object) -> Any:
        """Sends any other request of the embedding protocol, such as ``sweep``, and returns its result."""
        if name in ("load", "decide"):
            raise AllotError(f"`{name}` has a function of its own")
        return self._send({"do": name, **keys}, None)[name]

    def _send(self, message: Document, host: Host | None) -> Reply:
        self.reload_if_changed()
        edition, request = self._edition, _encode(message)
        conversation = _Conversation(host)
        try:
            reply = self._exchange(edition, request, conversation, is_retry=False)
        except EngineError as error:
            # What the host was asked to do cannot be undone, so it is not asked twice.
            if conversation.has_begun:
                raise
            log.warning("Starting a fresh engine, because %s", error)
            reply = self._exchange(edition, request, conversation, is_retry=True)
        return _unless_failed(reply)

    def _exchange(self, edition: _Edition, request: bytes, conversation: "_Conversation", is_retry: bool) -> Reply:
        try:
            instance = self._start(edition) if is_retry else edition.idle.pop()
        except IndexError:
            instance = self._start(edition)
        try:
            reply: Reply = json.loads(instance.exchange(request, conversation.answer))
        finally:
            conversation.raise_interruption()
        edition.idle.append(instance)
        return reply

    def _start(self, edition: _Edition) -> engines.Instance:
        instance = engines.start(self._engine)
        reply = json.loads(instance.exchange(edition.load_request, _Conversation(None).answer))
        if "failed" in reply:
            raise LoadError(reply["failed"]["message"], reply["failed"]["diagnostics"])
        edition.loaded = reply["loaded"]
        return instance

    def _read(self, earlier: _Edition | None = None) -> _Edition:
        files = [
            earlier.files[index] if earlier and rule_sources.is_url(source) else rule_sources.read(source, index + 1)
            for index, source in enumerate(self._sources)
        ]
        request = {"do": "load", "protocol": PROTOCOL, "files": files, "variables": self._variables}
        edition = _Edition(files, _encode(request))
        edition.idle.append(self._start(edition))
        for warning in edition.loaded["warnings"]:
            log.warning("%s:%s:%s: %s", warning["file"], warning["line"], warning["column"], warning["message"])
        return edition

    def reload_if_changed(self) -> None:
        """Takes up edited rule files. After a broken edit the last good rules stay, and the log says why."""
        if self._reload_every is None or time.monotonic() - self._checked_at < self._reload_every:
            return
        # Other threads go on with the present rules in the meantime.
        if not self._reloading.acquire(blocking=False):
            return
        try:
            self._checked_at = time.monotonic()
            fingerprint = rule_sources.fingerprint(self._sources)
            if fingerprint != self._fingerprint:
                self._fingerprint = fingerprint
                self._edition = self._read(self._edition)
                log.info("Reloaded the rules")
        except AllotError as error:
            log.error("Keeping the last good rules, because the changed ones cannot be loaded:\n%s", error)
        finally:
            self._reloading.release()

    def _after_fork(self) -> None:
        self._reloading = threading.Lock()
        # A WebAssembly instance is copied with the process, but pipes would be shared with the parent.
        self._edition.idle[:] = [each for each in self._edition.idle if isinstance(each, engines.WasmInstance)]


class _Conversation:
    """Passes one decision's questions to its host, and keeps exceptions from unwinding through the engine."""

    def __init__(self, host: Host | None) -> None:
        self._host = host
        self._interruption: BaseException | None = None
        self.has_begun = False

    def answer(self, question: bytes) -> bytes:
        self.has_begun = True
        if self._host and not self._interruption:
            try:
                return _encode(self._host.answer(json.loads(question)))
            except BaseException as error:
                self._interruption = error
        return b'{"refuse":"the host has stopped answering"}'

    def raise_interruption(self) -> None:
        if self._interruption:
            raise self._interruption


_all_rules: "weakref.WeakSet[Rules]" = weakref.WeakSet()


def _after_fork() -> None:
    for rules in _all_rules:
        rules._after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def load(
    sources: Source | Sequence[Source],
    *,
    variables: Mapping[str, Any] | None = None,
    reload_every: float | None = 1.0,
    engine: str | os.PathLike[str] | None = None,
) -> Rules:
    """Loads rule files in order; later ones override earlier ones. Raises :class:`LoadError` if they are faulty.

    :param variables: for ``.j2`` templates.
    :param reload_every: seconds between checks for changed files, or None never to check.
    :param engine: another ``.wasm`` module, or a native ``allot`` command. ``ALLOT_ENGINE`` sets it too.
    """
    return Rules(rule_sources.listed(sources), variables or {}, reload_every, _engine_path(engine))


def _engine_path(engine: str | os.PathLike[str] | None = None) -> Path:
    return Path(engine or os.environ.get("ALLOT_ENGINE") or engines.BUNDLED)


def call_without_rules(name: str, /, **keys: object) -> Any:
    """As :meth:`Rules.call`, for a request that needs no loaded rules."""
    reply = engines.start(_engine_path()).exchange(_encode({"do": name, **keys}), _Conversation(None).answer)
    return _unless_failed(json.loads(reply))[name]


def _unless_failed(reply: Reply) -> Reply:
    if failure := reply.get("failed"):
        message, diagnostics = failure["message"], failure["diagnostics"]
        raise LoadError(message, diagnostics) if diagnostics else AllotError(message)
    return reply
