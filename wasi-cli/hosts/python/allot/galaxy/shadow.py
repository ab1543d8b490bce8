"""Shadow mode: TPV decides, and each job for which allot would have decided otherwise is logged."""

import copy
import importlib
import json
import logging
from collections.abc import Callable
from typing import Any

from galaxy.jobs.mapper import JobMappingException, JobNotReadyException

from ..rules import Document, Reply
from .document import Submission, as_line, plain

log = logging.getLogger(__name__)

#: Where rules draw at random, TPV's result counts as allot's if one of this many seeds gives it.
MOST_DRAWS = 200
COMPARED = ("destination", "runner", "env", "params", "resubmit", "tags")


def ask_tpv(submission: Submission, referrer: Any, configs: list[Any]) -> Any:
    """Returns TPV's destination, or the exception that it raised."""
    gateway = importlib.import_module("tpv.rules.gateway")
    # TPV writes its own objects into inline rules, so it gets a copy.
    try:
        return gateway.map_tool_to_destination(
            **vars(submission), referrer=referrer, tpv_configs=copy.deepcopy(configs)
        )
    except Exception as error:
        return error


def _summary_of_tpv(outcome: Any) -> Document:
    if isinstance(outcome, JobNotReadyException):
        return {"status": "wait"}
    if isinstance(outcome, JobMappingException):
        return {"status": "refused", "message": str(outcome.failure_message)}
    if isinstance(outcome, Exception):
        return {"status": "error", "error": type(outcome).__name__}
    fields = {key: plain(getattr(outcome, "id" if key == "destination" else key)) for key in COMPARED}
    return {"status": "ok", **fields}


def _differences(theirs: Document, ours: Document) -> dict[str, Document]:
    # Each words these refusals in its own way.
    message = theirs.get("message", "")
    if message.startswith("No destinations are available"):
        theirs = {"status": "no_destination"}
    elif message.startswith(("This entity is abstract", "This job requests cores=")):
        theirs = {"status": "refused"}
    keys = theirs if theirs["status"] == ours["status"] else ["status"]
    return {key: {"tpv": theirs[key], "allot": ours.get(key)} for key in keys if theirs[key] != ours.get(key)}


def compare(
    job_id: int, outcome: Any, reply: Reply, redraw: Callable[[int], Reply], replay: Callable[[], Document]
) -> None:
    theirs = _summary_of_tpv(outcome)
    differences = _differences(theirs, reply["decision"])
    if not differences:
        return
    if reply.get("drew") and any(not _differences(theirs, redraw(seed)["decision"]) for seed in range(MOST_DRAWS)):
        return
    log.warning("(%s) allot differs from TPV: %s\njob: %s", job_id, json.dumps(differences), as_line(replay()))
