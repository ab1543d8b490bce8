"""The package's exceptions. A job that cannot be placed is a decision, not an exception."""

from collections.abc import Sequence
from typing import Any


class AllotError(Exception):
    """The base of the others."""


class LoadError(AllotError):
    """The rules cannot be read. Each of ``diagnostics`` has the file, line and column of one fault."""

    def __init__(self, message: str, diagnostics: Sequence[dict[str, Any]] = ()) -> None:
        super().__init__(message)
        self.diagnostics = list(diagnostics)


class EngineError(AllotError):
    """The engine cannot be started, or stopped in the middle of a request."""


class RenderError(AllotError):
    """The job was not placed, or the scheduler cannot express what it was given."""

    def __init__(self, message: str, decision: dict[str, Any]) -> None:
        super().__init__(message)
        self.decision = decision
