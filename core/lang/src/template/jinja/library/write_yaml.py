"""`to_yaml` and `to_nice_yaml`, laid out as by PyYAML. The result is pasted into YAML, where layout is meaning."""

import json
import re
from typing import Any

# What YAML 1.1 would read as something other than text.
_OTHER_TYPE = (
    r"~|[Nn]ull|NULL|[Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|[Oo]n|ON|[Oo]ff|OFF|<<|=|\d{4}-\d\d-\d\d"
    r"|[-+]?(0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(:[0-5]?\d)*|\.(inf|Inf|INF))|\.(nan|NaN|NAN)"
    r"|[-+]?\d[\d_]*(:[0-5]?\d)*\.[\d_]*([eE][-+]\d+)?|\.\d[\d_]*([eE][-+]\d+)?"
)
_SYNTAX = r"^([-?:]( |$)|[ #,\[\]{}&*!|>'\"%@`]|---|\.\.\.|$)|: |:$| #| $"


def _scalar(value: Any, is_in_flow: bool) -> str:
    if not isinstance(value, str):
        return re.sub(r"^(-?\d+)e", r"\1.0e", json.dumps(value))
    if not value.isprintable():
        return json.dumps(value, ensure_ascii=False)
    if re.fullmatch(_OTHER_TYPE, value) or re.search(_SYNTAX + r"|[,?:\[\]{}]" * is_in_flow, value):
        return "'" + value.replace("'", "''") + "'"
    return value


def text_to_yaml(
    a: Any,
    *,
    default_flow_style: Any = None,
    indent: Any = 2,
    sort_keys: Any = True,
    explicit_start: Any = False,
    width: Any = None,
) -> Any:
    def entries(mapping: Any) -> Any:
        is_sorted = sort_keys and len({isinstance(key, str) for key in mapping}) == 1
        return [(key, mapping[key]) for key in (sorted(mapping) if is_sorted else mapping)]

    def is_block(value: Any) -> Any:
        if not (value and isinstance(value, (list, tuple, dict))) or default_flow_style:
            return False
        inner = value.values() if isinstance(value, dict) else value
        return default_flow_style is False or any(isinstance(item, (list, tuple, dict)) for item in inner)

    def inline(value: Any, is_in_flow: bool) -> str:
        if isinstance(value, dict):
            return "{" + ", ".join([f"{inline(key, True)}: {inline(it, True)}" for key, it in entries(value)]) + "}"
        if isinstance(value, (list, tuple)):
            return "[" + ", ".join([inline(item, True) for item in value]) + "]"
        return _scalar(value, is_in_flow)

    def lines(value: Any) -> Any:
        if not is_block(value):
            return [inline(value, False)]
        made, margin = list[str](), " " * indent
        if isinstance(value, dict):
            for key, item in entries(value):
                inner, name = lines(item), _scalar(key, False) + ":"
                under = [margin * isinstance(item, dict) + line for line in inner]
                made += [name, *under] if is_block(item) else [f"{name} {inner[0]}"]
            return made
        for item in value:
            [first, *rest] = lines(item)
            made += ["-".ljust(indent if is_block(item) else 2) + first] + [margin + line for line in rest]
        return made

    start = ("---\n" if is_block(a) else "--- ") if explicit_start else ""
    return start + "\n".join(lines(a)) + "\n"


def text_to_nice_yaml(a: Any, indent: Any = 4, *, default_flow_style: Any = False, **options: Any) -> Any:
    return text_to_yaml(a, indent=indent, default_flow_style=default_flow_style, **options)
