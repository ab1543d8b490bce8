"""The ledgers of pool usage, with a real Valkey."""

import multiprocessing
import random

import allot
import pytest
from allot.pools import MemoryLedger, ValkeyLedger, open_ledger
from tpv.core import resource_pool as tpv

RULES = {
    "global": {"resource_pool_store": {"url": "valkey://127.0.0.1"}},
    "tools": {"t": {"cores": "1 + job.id % 3", "mem": 2}},
    "pools": {"cores": {"max_concurrent_cores": 20}, "memory": {"max_concurrent_mem": 24}},
    "destinations": {"d": {"runner": "local"}},
}
HANDLERS, USERS, JOBS_EACH = 8, 25, 4


class Handler(allot.Host):
    def __init__(self, ledger):
        super().__init__()
        self.ledger = ledger

    def offer(self):
        return {"ledger": True}

    def answer(self, question):
        return {
            "value": "recorded"
            if self.ledger.admit(question["user"], question["job"], question["pools"], [])
            else "full"
        }


def test_eight_processes_never_exceed_a_pool(valkey):
    rules, processes = allot.load(RULES), multiprocessing.get_context("fork")
    together, results = processes.Barrier(HANDLERS, timeout=60), processes.Queue()

    def handle(number):
        host, admitted = Handler(ValkeyLedger(valkey.url, socket_timeout=60)), []
        for user in range(USERS):
            together.wait()
            for job in range(number * JOBS_EACH, (number + 1) * JOBS_EACH):
                decision = rules.decide({"id": job, "tool": "t", "user": {"id": user, "email": "u"}}, host=host)
                admitted += [(user, job)] * (decision["status"] == "ok")
        results.put(admitted)

    handlers = [processes.Process(target=handle, args=[number], daemon=True) for number in range(HANDLERS)]
    for handler in handlers:
        handler.start()
    admitted = [each for _ in handlers for each in results.get(timeout=120)]
    ledger = ValkeyLedger(valkey.url)
    for user in range(USERS):
        held = ledger.read("cores", user)
        assert held.keys() == ledger.read("memory", user).keys() == {job for owner, job in admitted if owner == user}
        cores, mem = (sum(each[name] for each in held.values()) for name in ("cores", "mem"))
        assert cores <= 20 and mem <= 24 and (cores > 17 or mem == 24)


def test_both_ledgers_admit_and_record_as_tpvs_does(valkey):
    draw, theirs = random.Random(1), tpv.ValkeyAllocationStore(valkey.url, key_prefix="theirs")
    ours, verdicts = [ValkeyLedger(valkey.url, key_prefix="ours"), MemoryLedger()], set()
    for _ in range(1000):
        job, finished = draw.randrange(12), set(draw.sample(range(12), draw.randrange(4)))
        request = tpv.ResourceUsage(*(draw.choice([0, 0.5, 2, 3.75]) for _ in range(3)))
        admissions = [
            tpv.PoolAdmission(
                pool,
                request,
                draw.choice([tpv.NORMAL] * 4 + [tpv.OVERSIZE]),
                tpv.Budget(*(draw.choice([None, 4, 8]) for _ in range(3))),
                draw.randrange(3),
                draw.random() < 0.3,
                finished,
            )
            for pool in draw.sample("abc", draw.randint(1, 2))
        ]
        claims = [
            each._asdict()
            | {"request": request._asdict(), "budget": each.budget._asdict(), "oversize": each.kind == tpv.OVERSIZE}
            | {"drop_job_ids": None}
            for each in admissions
        ]
        verdicts.add(verdict := theirs.admit_many(7, job, admissions))
        assert [ledger.admit(7, job, claims, finished) for ledger in ours] == [verdict] * 2
        for pool in "abc":
            stored = [valkey.client.hgetall(f"{prefix}:{pool}:user:{{7}}") for prefix in ("ours", "theirs")]
            assert stored[0] == stored[1] and ours[0].read(pool, 7) == ours[1].read(pool, 7)
    assert verdicts == {True, False}


@pytest.mark.parametrize("store, cause", [({"class": "site.Store"}, "site.Store"), ({"ttl": 60}, "ttl")])
def test_a_store_that_cannot_be_honoured_is_refused(store, cause):
    with pytest.raises(allot.AllotError, match=cause):
        open_ledger(store)
