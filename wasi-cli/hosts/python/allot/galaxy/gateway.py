"""The dynamic rule that Galaxy calls for each job."""

import logging
import threading
from collections.abc import Mapping
from typing import Any

from galaxy.jobs import JobDestination
from galaxy.jobs.mapper import JobMappingException, JobNotReadyException
from galaxy.util import asbool, listify

from .. import AllotError, Document, Reply, load
from ..pools import Ledger, MemoryLedger, open_ledger
from . import recording, shadow
from .document import Submission
from .server import Server

log = logging.getLogger(__name__)

SETTINGS = ("allot_host_access", "allot_shadow", "allot_record_jobs", "allot_record_emails")


class RuleFiles:
    """One list of rule files, and their ledger. Every dispatcher that names the same files has the same."""

    def __init__(self, configs: list[Any]) -> None:
        self.rules = load(configs)
        self._ledgers: dict[str, Ledger] = {}

    def ledger(self) -> Ledger:
        """A ledger outlasts a reload of the rules, unless that changes the store."""
        store = self.rules.pool_store
        return self._ledgers.get(repr(store)) or self._ledgers.setdefault(repr(store), open_ledger(store))


class Dispatcher:
    """One dynamic destination of job_conf.yml: its settings, and the rules that it names."""

    def __init__(self, files: RuleFiles, settings: Mapping[str, Any]) -> None:
        self._trusted = asbool(settings.get("allot_host_access", True))
        self._explains = asbool(settings.get("tpv_explain_on_failure", False))
        self._record_path = settings.get("allot_record_jobs")
        self._with_emails = asbool(settings.get("allot_record_emails", False))
        self._rules, self._ledger = files.rules, files.ledger
        self._last_recorded: tuple[int, str] | None = None

    def _ask(self, submission: Submission, *, reserves: bool, **options: Any) -> tuple[Reply, Server]:
        self._rules.reload_if_changed()
        server = Server(submission, self._ledger(), trusted=self._trusted, reserves=reserves)
        return self._rules.request(submission.outline(), host=server, **options), server

    def decide(self, submission: Submission) -> JobDestination:
        reply, server = self._ask(submission, reserves=True, explain=self._explains)
        decision, job_id = reply["decision"], submission.job.id
        if decision["status"] != "wait":
            self._record(submission, server)
            for warning in decision.get("warnings", []):
                log.warning("(%s) %s", job_id, warning["message"])
        if self._explains and decision["status"] not in ("ok", "wait"):
            log.warning("(%s) The job was not placed:\n%s", job_id, reply.get("explanation", decision["message"]))
        return _destination(decision)

    def foresee(self, submission: Submission) -> tuple[Reply, Server]:
        """Decides before TPV does, leaving Valkey to it. TPV's in-memory ledger is out of reach, so ours mirrors it."""
        return self._ask(submission, reserves=isinstance(self._ledger(), MemoryLedger), explain=True)

    def compare(self, submission: Submission, outcome: Any, reply: Reply, server: Server) -> None:
        if not isinstance(outcome, JobNotReadyException):
            self._record(submission, server)
        shadow.compare(
            submission.job.id,
            outcome,
            reply,
            redraw=lambda seed: self._ask(submission, reserves=False, seed=seed)[0],
            replay=lambda: recording.replayable(submission, server, with_emails=self._with_emails),
        )

    def _record(self, submission: Submission, server: Server) -> None:
        # Galaxy asks a second time about a job that fails. A resubmitted one differs in its last attempt's params.
        attempt = submission.job.id, repr(submission.job.destination_params)
        if not self._record_path or attempt == self._last_recorded:
            return
        self._last_recorded = attempt
        try:
            recording.append(self._record_path, recording.replayable(submission, server, with_emails=self._with_emails))
        except Exception:
            log.exception("(%s) Cannot record the job in %s", submission.job.id, self._record_path)


def _destination(decision: Document) -> JobDestination:
    status = decision["status"]
    if status == "ok":
        fields = {key: decision[key] for key in ("runner", "tags", "env", "params", "resubmit")}
        return JobDestination(id=decision["destination"], **fields)
    if status == "wait":
        raise JobNotReadyException(message=decision["message"])
    if status in ("refused", "no_destination"):
        raise JobMappingException(decision["message"])
    # Galaxy logs this for the administrator, and shows the user no details of the rules.
    raise AllotError(decision["message"])


_rule_files: dict[str, RuleFiles] = {}
_dispatchers: dict[str, Dispatcher] = {}
_loading = threading.Lock()


def _dispatcher(submission: Submission, referrer: JobDestination | None, configs: list[Any]) -> Dispatcher:
    # When Galaxy resubmits a job, it mixes the last attempt's params in with the dispatcher's settings.
    settings, earlier = referrer.params if referrer else {}, submission.job.destination_params or {}
    if unknown := [key for key in settings if key.startswith("allot_") and key not in SETTINGS and key not in earlier]:
        raise AllotError(f"job_conf.yml: unknown setting `{unknown[0]}`; allot has {', '.join(SETTINGS)}")
    files = repr(configs)
    key = repr((files, [settings.get(name) for name in (*SETTINGS, "tpv_explain_on_failure")]))
    with _loading:
        if files not in _rule_files:
            _rule_files[files] = RuleFiles(configs)
        if key not in _dispatchers:
            _dispatchers[key] = Dispatcher(_rule_files[files], settings)
        return _dispatchers[key]


def _follow_tpv(submission: Submission, referrer: JobDestination, configs: list[Any]) -> Any:
    """Nothing that goes wrong in allot may change what happens to the job."""
    foreseen = None
    try:
        foreseen = _dispatcher(submission, referrer, configs).foresee(submission)
    except Exception:
        log.exception("(%s) allot cannot shadow this job", submission.job.id)
    outcome = shadow.ask_tpv(submission, referrer, configs)
    try:
        if foreseen:
            _dispatcher(submission, referrer, configs).compare(submission, outcome, *foreseen)
    except Exception:
        log.exception("(%s) allot cannot compare its decision with TPV's", submission.job.id)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def map_tool_to_destination(
    app: Any,
    job: Any,
    tool: Any,
    user: Any,
    referrer: JobDestination | None = None,
    tpv_config_files: Any = None,
    tpv_configs: Any = None,
    job_wrapper: Any = None,
    resource_params: dict[str, Any] | None = None,
    workflow_invocation_uuid: str | None = None,
) -> Any:
    """Galaxy fills in the arguments by name, from the job and from the destination's settings."""
    if bool(tpv_config_files) == bool(tpv_configs):
        raise AllotError("job_conf.yml: give the destination either `tpv_config_files` or `tpv_configs`")
    listed = tpv_configs or tpv_config_files
    configs = [listed] if isinstance(listed, Mapping) else listify(listed)
    # Galaxy fills them in from a resubmitted job's last params too, where `user` or `tool` may be any text.
    if job_wrapper and referrer and referrer.params.keys() & {"app", "job", "tool", "user"}:
        app, job, tool = job_wrapper.app, job_wrapper.get_job(), job_wrapper.tool
        user = job.user
    submission = Submission(app, job, tool, user, job_wrapper, resource_params, workflow_invocation_uuid)
    if referrer and asbool(referrer.params.get("allot_shadow", False)):
        return _follow_tpv(submission, referrer, configs)
    return _dispatcher(submission, referrer, configs).decide(submission)
