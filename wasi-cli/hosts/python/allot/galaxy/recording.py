"""Job documents that replay a decision away from the server, for ``allot explain``, ``diff`` and the playground."""

import datetime
import os
import re
from typing import Any

from ..rules import Document
from .document import Submission, as_line
from .server import Server

#: Read from the document in a replay, so the host's answers for them, and all that follows from those, are left out.
IN_THE_DOCUMENT = {
    "get_param_values",
    "params_from_strings",
    "parameters",
    "all_roles",
    "input_datasets",
    "history",
    "username",
}

_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[^\W\d_]{2,}")


def replayable(submission: Submission, server: Server, *, with_emails: bool) -> Document:
    document = submission.whole()
    document["now"] = datetime.datetime.now(datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
    if server.active:
        document["active"] = server.active
    if uses := _uses_of_the_host(server):
        document["answers"] = {"$host": uses}
    if not with_emails:
        user = document.get("user", {})
        stand_in = f"user{user.get('id', '')}"
        document = _without_emails(document, user.get("email"), f"{stand_in}@example.invalid")
        if user:
            document["user"]["username"] = stand_in
    return document


def _handles(data: Any) -> set[int]:
    """Those of the job, the tool and the user are not counted."""
    if isinstance(data, dict):
        return {data["$handle"]} if "$handle" in data and "root" not in data else _handles(list(data.values()))
    return {handle for item in data for handle in _handles(item)} if isinstance(data, list) else set()


def _uses_of_the_host(server: Server) -> list[Document]:
    left_out: set[int] = set()
    uses = []
    for question, answer in server.transcript:
        subject = question.get("of") or {}
        is_documented = "root" in subject and question.get("method", question.get("name")) in IN_THE_DOCUMENT
        if is_documented or _handles(subject) & left_out:
            left_out |= _handles(answer)
        else:
            left_out -= _handles(answer)
            uses.append({"question": question, "answer": answer})
    return uses if any(use["question"]["ask"] != "root" for use in uses) else []


def _without_emails(value: Any, own: str | None, stand_in: str) -> Any:
    if isinstance(value, dict):
        return {
            _without_emails(key, own, stand_in): _without_emails(item, own, stand_in) for key, item in value.items()
        }
    if isinstance(value, list):
        return [_without_emails(item, own, stand_in) for item in value]
    if not isinstance(value, str):
        return value
    pieces = value.split(own) if own else [value]
    return stand_in.join(_EMAIL.sub("someone@example.invalid", piece) for piece in pieces)


def append(path: str, document: Document) -> None:
    """Adds the line in one write, so that handlers can share a file on a local disk."""
    with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(as_line(document).encode() + b"\n")
