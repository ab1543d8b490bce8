"""Jinja's own filters and tests, where minijinja's take fewer arguments or give other results."""

import json
from typing import Any


def _at(item: Any, path: Any) -> Any:
    for step in [] if path is None else str(path).split("."):
        item = item[int(step) if step.isdigit() else step]
    return item


def _sort_key(case_sensitive: Any, attribute: Any) -> Any:
    paths = attribute.split(",") if isinstance(attribute, str) else [attribute]

    def folded(part: Any) -> Any:
        return part.lower() if isinstance(part, str) and not case_sensitive else part

    return lambda item: [folded(_at(item, path)) for path in paths]


def list_sort(value: Any, reverse: Any = False, case_sensitive: Any = False, attribute: Any = None) -> Any:
    return sorted(value, key=_sort_key(case_sensitive, attribute), reverse=bool(reverse))


def list_dictsort(value: Any, case_sensitive: Any = False, by: Any = "key", reverse: Any = False) -> Any:
    return list_sort(value.items(), reverse, case_sensitive, ["key", "value"].index(by))


def list_min(value: Any, case_sensitive: Any = False, attribute: Any = None) -> Any:
    return min(value, key=_sort_key(case_sensitive, attribute))


def list_max(value: Any, case_sensitive: Any = False, attribute: Any = None) -> Any:
    return max(value, key=_sort_key(case_sensitive, attribute))


def list_unique(value: Any, case_sensitive: Any = False, attribute: Any = None) -> Any:
    key, firsts = _sort_key(case_sensitive, attribute), dict[Any, Any]()
    for item in value:
        [identity] = key(item)
        is_container = isinstance(identity, (list, dict))
        firsts.setdefault((json.dumps(identity, sort_keys=True),) if is_container else identity, item)
    return list(firsts.values())


def list_sum(iterable: Any, attribute: Any = None, start: Any = 0) -> Any:
    return sum([_at(item, attribute) for item in iterable], start)


def list_join(value: Any, d: Any = "", attribute: Any = None) -> Any:
    return str(d).join([str(_at(item, attribute)) for item in value])


def list_items(value: Any) -> Any:
    return list(value.items())


def list_batch(value: Any, linecount: Any, fill_with: Any = None) -> Any:
    items = list(value)
    rows = [items[start : start + linecount] for start in range(0, len(items), linecount)]
    return [row if fill_with is None else row + [fill_with] * (linecount - len(row)) for row in rows]


def list_slice(value: Any, slices: Any, fill_with: Any = None) -> Any:
    items = list(value)
    size, longer = divmod(len(items), slices)
    starts = [index * size + min(index, longer) for index in range(slices + 1)]
    filler = [] if fill_with is None else [fill_with]
    return [items[starts[index] : starts[index + 1]] + filler * (index >= longer) for index in range(slices)]


def number_int(value: Any, default: Any = 0, base: Any = 10) -> Any:
    for convert in (lambda: int(value, base) if isinstance(value, str) else int(value), lambda: int(float(value))):
        try:
            return convert()  # type: ignore[no-untyped-call]
        except (TypeError, ValueError, OverflowError):
            pass
    return default


def number_float(value: Any, default: Any = 0.0) -> Any:
    try:
        return float(value)
    except (TypeError, ValueError):
        return default


def number_round(value: Any, precision: Any = 0, method: Any = "common") -> Any:
    if method == "common":
        return round(value, precision)
    sign = {"floor": 1, "ceil": -1}[method]
    return (sign * (sign * value * 10**precision // 1) + 0) / 10**precision


def number_abs(value: Any) -> Any:
    return abs(value)


def text_string(value: Any) -> Any:
    return str(value)


def text_format(value: Any, *positional: Any, **named: Any) -> Any:
    return str(value) % (named or positional)


def text__percent(value: Any, operand: Any) -> Any:
    return value % operand


def text_replace(s: Any, old: Any, new: Any, count: Any = None) -> Any:
    return str(s).replace(str(old), str(new), -1 if count is None else count)


def text_center(value: Any, width: Any = 80) -> Any:
    return str(value).center(width)


def text_indent(s: Any, width: Any = 4, first: Any = False, blank: Any = False) -> Any:
    margin = width if isinstance(width, str) else " " * width
    [head, *rest] = (s + "\n").splitlines()
    return "\n".join([margin + head if first else head] + [margin + line if line or blank else line for line in rest])


def text_truncate(s: Any, length: Any = 255, killwords: Any = False, end: Any = "...", leeway: Any = 5) -> Any:
    if len(s) <= length + leeway:
        return s
    kept = s[: length - len(end)]
    return (kept if killwords else kept.rsplit(" ", 1)[0]) + end


def text_tojson(value: Any, indent: Any = None) -> Any:
    text = json.dumps(value, sort_keys=True, indent=indent)
    return "".join([f"\\u{ord(letter):04x}" if letter in "<>&'" else letter for letter in text])


def test_number(value: Any) -> Any:
    return isinstance(value, (int, float))


def test_sequence(value: Any) -> Any:
    return isinstance(value, (str, list, tuple, dict))


def test_iterable(value: Any) -> Any:
    return test_sequence(value)
