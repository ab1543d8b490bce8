"""Turns Galaxy's job, tool and user into a job document."""

import contextlib
import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from galaxy import model

from ..rules import Document


def plain(value: Any) -> Any:
    """Data that JSON can hold."""
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, set)):
        return [plain(item) for item in value]
    is_plain = value is None or isinstance(value, (str, int)) or (isinstance(value, float) and math.isfinite(value))
    return value if is_plain else str(value)


def _without_none(mapping: Document) -> Document:
    return {key: value for key, value in mapping.items() if value is not None}


@dataclass
class Submission:
    """What Galaxy gives a dynamic rule."""

    app: Any
    job: Any
    tool: Any
    user: Any
    job_wrapper: Any
    resource_params: dict[str, Any] | None
    workflow_invocation_uuid: str | None

    def outline(self) -> Document:
        """The document without its costly parts."""
        return _without_none(
            {
                "id": self.job.id,
                "tool": self._tool(),
                "user": self._user() if self.user else None,
                "state": plain(self.job.state),
                "resource_params": plain(self.resource_params),
                "destination_params": plain(self.job.destination_params),
            }
        )

    def _tool(self) -> Document:
        requirements = {}
        for requirement in getattr(self.tool, "resource_requirements", None) or []:
            # Galaxy cannot yet evaluate a requirement that is an expression.
            with contextlib.suppress(NotImplementedError):
                requirements[requirement.resource_type] = requirement.get_value()
        return _without_none(
            {
                "id": self.tool.id or "unknown_tool_id",
                "version": self.tool.version,
                "type": self.tool.tool_type,
                "uuid": str(self.tool.dynamic_tool.uuid) if self.tool.dynamic_tool else None,
                "requirements": _without_none(requirements),
                "requires_galaxy_python_environment": bool(self.tool.requires_galaxy_python_environment),
            }
        )

    def _user(self) -> Document:
        roles = [role.name for role in self.user.all_roles() if not role.deleted]
        return _without_none(
            {"id": self.user.id, "email": self.user.email, "username": self.user.username, "roles": roles}
        )

    def costly_parts(self, with_metadata: bool) -> dict[str, Callable[[], Any]]:
        return {
            "params": self._params,
            "inputs": lambda: self._inputs(with_metadata),
            "history_tags": self._history_tags,
            "preferences": lambda: plain(self.user.extra_preferences) if self.user else {},
        }

    def whole(self) -> Document:
        document = self.outline()
        document.update(inputs=self._inputs(with_metadata=True), history_tags=self._history_tags())
        document["params"] = self._params(ignore_errors=True)
        if self.user:
            document["user"]["preferences"] = plain(self.user.extra_preferences)
        return document

    def _filled_inputs(self) -> list[Any]:
        return [link for link in self.job.input_datasets if link.dataset and link.dataset.dataset]

    def _inputs(self, with_metadata: bool = False) -> list[Document]:
        return [
            _without_none(
                {
                    "name": link.name,
                    "size": int(link.dataset.dataset.get_size(nice_size=False, calculate_size=False)),
                    "extension": link.dataset.extension,
                    "id": link.dataset.dataset.id,
                    "object_store_id": link.dataset.dataset.object_store_id,
                    "metadata": plain(dict(link.dataset.metadata.items())) if with_metadata else None,
                }
            )
            for link in self._filled_inputs()
        ]

    def _history_tags(self) -> list[str]:
        tags = self.job.history.tags if self.job.history else []
        return [f"{tag.user_tname}:{tag.user_value}" if tag.user_value else tag.user_tname for tag in tags]

    def _params(self, ignore_errors: bool = False) -> Any:
        names = {id(link.dataset): link.name for link in reversed(self._filled_inputs())}

        def convert(value: Any) -> Any:
            if isinstance(value, model.DatasetInstance) and id(value) in names:
                return {"$input": names[id(value)]}
            if isinstance(value, Mapping):
                return {str(key): convert(item) for key, item in value.items()}
            return [convert(item) for item in value] if isinstance(value, (list, tuple)) else plain(value)

        return convert(self.job.get_param_values(self.app, ignore_errors=ignore_errors))


def as_line(document: Document) -> str:
    return json.dumps(document, separators=(",", ":"), default=str)
