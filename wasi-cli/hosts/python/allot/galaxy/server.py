"""The running Galaxy as the engine's host, for one job."""

import logging
from typing import Any

from galaxy import model

from ..host import Host
from ..pools import Claim, Holding, Ledger, LedgerUnreachable, has_room
from .document import Submission

log = logging.getLogger(__name__)

#: A job gives up its share of a pool only once it is seen in one of these states.
FINISHED_STATES = ("ok", "error", "failed", "deleted", "deleting", "stopped", "stopping", "paused", "skipped")


class Server(Host):
    def __init__(self, submission: Submission, ledger: Ledger, *, trusted: bool, reserves: bool = True) -> None:
        """With ``reserves=False`` the ledger is read but never changed."""
        super().__init__({name: getattr(submission, name) for name in ("app", "job", "tool", "user", "job_wrapper")})
        self.trusted = trusted
        self._submission = submission
        self._parts = submission.costly_parts(with_metadata=not trusted)
        self._ledger = ledger
        self._reserves = reserves
        #: Each use of the host with its answer, and what the user held in pools: enough to replay the decision.
        self.transcript: list[tuple[dict[str, Any], dict[str, Any]]] = []
        self.active: list[Holding] = []

    def offer(self) -> dict[str, Any]:
        variables = {"workflow_invocation_uuid": self.wire.encode(self._submission.workflow_invocation_uuid)}
        if self._submission.job_wrapper is None:
            variables["job_wrapper"] = None
        own = {"objects": self.trusted, "deferred": list(self._parts), "ledger": True, "variables": variables}
        return {**super().offer(), **own}

    def answer(self, question: dict[str, Any]) -> dict[str, Any]:
        if question["ask"] == "admit":
            return {"value": self._admit(question["user"], question["job"], question["pools"])}
        if question["ask"] == "fetch":
            try:
                return {"value": self._parts[question["part"]]()}
            except Exception as error:
                return {"raise": self.wire.describe(error)}
        answer = super().answer(question)
        if question["ask"] != "log":
            self.transcript.append((question, answer))
        return answer

    def _admit(self, user: int, job: int, claims: list[Claim]) -> Any:
        try:
            held = {claim["pool"]: self._ledger.read(claim["pool"], user) for claim in claims}
            finished = self._finished(
                {other for holdings in held.values() for other in holdings if isinstance(other, int)}
            )
            self.active = [
                {"pool": pool, **holding}
                for pool, holdings in held.items()
                for other, holding in holdings.items()
                if other != job and other not in finished
            ]
            if self._reserves:
                fits = self._ledger.admit(user, job, claims, finished)
            else:
                fits = all(
                    has_room(each, (one for one in self.active if one["pool"] == each["pool"])) for each in claims
                )
        except LedgerUnreachable as error:
            log.warning("(%s) The pools' ledger cannot be reached: %s", job, error)
            return {"unreachable": str(error)}
        return "recorded" if fits else "full"

    def _finished(self, jobs: set[int]) -> set[int]:
        if not jobs:
            return set()
        query = self._submission.app.model.context.query(model.Job.id)
        return {row.id for row in query.filter(model.Job.id.in_(jobs), model.Job.state.in_(FINISHED_STATES))}
