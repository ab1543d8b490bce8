"""Ledgers of what each user's jobs hold in each pool: in Valkey for many processes, or in memory for one.

The keys and values are TPV's, so both can use one Valkey at the same time.
"""

import json
import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from .errors import AllotError

RESOURCES = ("cores", "mem", "gpus")
#: So that a server that hangs defers jobs like one that is down. The store's own settings come first.
TIMEOUTS = {"socket_connect_timeout": 2, "socket_timeout": 2}

#: One pool's part of an ``admit`` question.
Claim = Mapping[str, Any]
#: ``cores``, ``mem``, ``gpus`` and ``oversize``.
Holding = dict[str, Any]


class LedgerUnreachable(AllotError):
    pass


def has_room(claim: Claim, holdings: Iterable[Holding]) -> bool:
    """The same test as in admit.lua, which has to run inside the server to be atomic."""
    held = list(holdings)
    oversize_jobs = sum(each["oversize"] for each in held)
    used = {name: sum(each[name] for each in held if not each["oversize"]) for name in RESOURCES}
    if claim["oversize"]:
        return oversize_jobs < claim["max_oversize"] and not (claim["reserve_pool"] and any(used.values()))
    if claim["reserve_pool"] and oversize_jobs:
        return False
    return all(limit is None or used[name] + claim["request"][name] <= limit for name, limit in claim["budget"].items())


class Ledger(ABC):
    @abstractmethod
    def read(self, pool: str, user: int) -> dict[int | str, Holding]:
        """What the user's jobs hold, by job id. One that the HTTP service admitted may be text."""

    @abstractmethod
    def admit(self, user: int, job: int, claims: Sequence[Claim], finished: Iterable[int]) -> bool:
        """Atomically drops the finished jobs and this one, then records this one in every pool or in none."""


class MemoryLedger(Ledger):
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holdings: dict[tuple[str, int], dict[int | str, Holding]] = {}

    def read(self, pool: str, user: int) -> dict[int | str, Holding]:
        with self._lock:
            return dict(self._holdings.get((pool, user), {}))

    def admit(self, user: int, job: int, claims: Sequence[Claim], finished: Iterable[int]) -> bool:
        gone = {job, *finished}
        with self._lock:
            pools = [(claim, self._holdings.setdefault((claim["pool"], user), {})) for claim in claims]
            for _, held in pools:
                for released in gone & held.keys():
                    del held[released]
            if not all(has_room(claim, held.values()) for claim, held in pools):
                return False
            for claim, held in pools:
                held[job] = {**claim["request"], "oversize": claim["oversize"]}
            return True


class ValkeyLedger(Ledger):
    """One hash for each pool and user, from job id to ``cores|mem|gpus|kind``."""

    def __init__(
        self, url: str = "valkey://localhost:6379/0", key_prefix: str = "tpv:pool", ttl: int = 0, **options: Any
    ) -> None:
        if ttl:
            raise AllotError("resource_pool_store: a ledger must not expire while its jobs run; remove `ttl`")
        try:
            import redis
        except ImportError as error:
            raise AllotError("pools in Valkey need the `redis` package: install the wheel's [valkey] extra") from error
        self._faults = redis.RedisError
        self._prefix = key_prefix
        settings = {**TIMEOUTS, **options, "decode_responses": True}
        self._client: Any = redis.Redis.from_url(re.sub("^valkey", "redis", url), **settings)
        self._admit = self._client.register_script(Path(__file__).with_name("admit.lua").read_text())

    def _key(self, pool: str, user: int) -> str:
        # The braces keep all of a user's pools in one slot of a cluster.
        return f"{self._prefix}:{pool}:user:{{{user}}}"

    def read(self, pool: str, user: int) -> dict[int | str, Holding]:
        try:
            entries = self._client.hgetall(self._key(pool, user))
        except self._faults as error:
            raise LedgerUnreachable(str(error)) from error
        holdings: dict[int | str, Holding] = {}
        for job, entry in entries.items():
            *amounts, kind = entry.split("|")
            holdings[int(job) if job.isdecimal() else job] = {
                **dict(zip(RESOURCES, map(float, amounts), strict=True)),
                "oversize": kind == "oversize",
            }
        return holdings

    def admit(self, user: int, job: int, claims: Sequence[Claim], finished: Iterable[int]) -> bool:
        keys = [self._key(claim["pool"], user) for claim in claims]
        try:
            return bool(self._admit(keys=keys, args=[json.dumps(claims), job, *finished]))
        except self._faults as error:
            raise LedgerUnreachable(str(error)) from error


def open_ledger(store: Mapping[str, Any] | None) -> Ledger:
    """The ledger that the rules' ``global.resource_pool_store`` describes."""
    options = dict(store or {})
    kind = options.pop("class", None) or options.pop("store_class", "ValkeyAllocationStore")
    if store is None or kind.endswith(".InMemoryAllocationStore"):
        return MemoryLedger()
    if kind in ("ValkeyAllocationStore", "tpv.core.resource_pool.ValkeyAllocationStore"):
        return ValkeyLedger(**options)
    raise AllotError(f"resource_pool_store: allot has TPV's Valkey and in-memory stores, but not `{kind}`")
