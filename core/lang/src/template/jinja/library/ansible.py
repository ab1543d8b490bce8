"""The filters and tests that Ansible adds. Parameters have Ansible's names, since templates pass them by name."""

import itertools
import json
import math
import operator as operators
import os.path
import re
from typing import Any

_SIZE_PREFIXES = "BKMGTPE"


def _pattern(source: Any, ignorecase: Any, multiline: Any) -> Any:
    return re.compile(source, (re.I if ignorecase else 0) | (re.M if multiline else 0))


def text_regex_replace(
    value: Any,
    pattern: Any = "",
    replacement: Any = "",
    ignorecase: Any = False,
    multiline: Any = False,
    count: Any = 0,
    mandatory_count: Any = 0,
) -> Any:
    text, replaced = _pattern(pattern, ignorecase, multiline).subn(replacement, str(value), count=count)
    if mandatory_count not in (0, replaced):
        raise ValueError(f"`{pattern}` must match {mandatory_count} times, but matches {replaced} times")
    return text


def text_regex_search(value: Any, regex: Any, *groups: Any, ignorecase: Any = False, multiline: Any = False) -> Any:
    found = _pattern(regex, ignorecase, multiline).search(str(value))
    names = [group[3:-1] if group.startswith("\\g<") else int(group.removeprefix("\\")) for group in groups]
    return found and ([found.group(name) for name in names] or found.group())


def text_regex_findall(value: Any, regex: Any, multiline: Any = False, ignorecase: Any = False) -> Any:
    return _pattern(regex, ignorecase, multiline).findall(str(value))


def text_regex_escape(string: Any, re_type: Any = "python") -> Any:
    special = {"python": None, "posix_basic": "].[^$*\\"}[re_type]
    return "".join(["\\" * (it in special) + it for it in str(string)]) if special else re.escape(str(string))


def text__printed(value: Any) -> Any:
    """Ansible prints a tuple as a list, which YAML can read."""

    def listed(item: Any) -> Any:
        if isinstance(item, dict):
            return {key: listed(inner) for key, inner in item.items()}
        return [listed(inner) for inner in item] if isinstance(item, (list, tuple)) else item

    return str(listed(value))


def text_bool(value: Any) -> Any:
    return value == 1 or isinstance(value, str) and value.lower() in ("yes", "on", "true", "1")


def text_quote(a: Any) -> Any:
    text = "" if a is None else str(a)
    return text if re.fullmatch(r"[A-Za-z0-9_@%+=:,./-]+", text) else "'" + text.replace("'", "'\"'\"'") + "'"


def text_split(value: Any, sep: Any = None, maxsplit: Any = -1) -> Any:
    return value.split(sep, maxsplit)


def text_basename(path: Any) -> Any:
    return os.path.basename(path)


def text_dirname(path: Any) -> Any:
    return os.path.dirname(path)


def text_splitext(path: Any) -> Any:
    return os.path.splitext(path)


def text_path_join(paths: Any) -> Any:
    return paths if isinstance(paths, str) else os.path.join(*paths)


def text_type_debug(obj: Any) -> Any:
    return type(obj).__name__


def text_comment(text: Any, style: Any = "plain", **options: Any) -> Any:
    beginning, decoration, end = {
        "plain": ("", "# ", ""),
        "erlang": ("", "% ", ""),
        "c": ("", "// ", ""),
        "cblock": ("/*", " * ", " */"),
        "xml": ("<!--", " - ", "-->"),
    }[style]
    newline, decoration = options.get("newline", "\n"), options.get("decoration", decoration)
    beginning, end, bare = options.get("beginning", beginning), options.get("end", end), decoration.rstrip()
    prefix = options.get("prefix", bare)
    [*whole_lines, last] = text.split(newline)
    lines = [beginning] if beginning else []
    lines += ["" if prefix == newline else prefix] * (int(options.get("prefix_count", 1)) if prefix else 0)
    lines += [decoration + line if line else bare for line in whole_lines] + [decoration + last]
    lines += [options.get("postfix", bare)] * options.get("postfix_count", 1)
    return newline.join(lines + [end] if end else lines)


def text_to_json(a: Any, vault_to_text: Any = None, preprocess_unsafe: Any = None, **options: Any) -> Any:
    return json.dumps(a, **options)


def text_to_nice_json(a: Any, indent: Any = 4, sort_keys: Any = True, separators: Any = None, **options: Any) -> Any:
    return text_to_json(a, indent=indent, sort_keys=sort_keys, **options)


def text_from_json(a: Any) -> Any:
    return json.loads(a)


def number_human_to_bytes(size: Any, default_unit: Any = None, isbits: Any = False) -> Any:
    found = re.fullmatch(r"(\d*\.?\d+)(?:\s*([A-Za-z]+))?\s*", str(size))
    unit = found and (found[2] or default_unit or "B")
    power = _SIZE_PREFIXES.find(unit[0].upper()) if unit else -1
    if not (found and unit and power >= 0):
        raise ValueError(f"`{size}` is not a size such as `16G`")
    word = ["", "kilo", "mega", "giga", "tera", "peta", "exa"][power] + ("bit" if isbits else "byte")
    symbol = _SIZE_PREFIXES[power] + ("b" if isbits else "B")
    if len(unit) > 1 and unit.lower() != word and (unit != symbol or power == 0):
        raise ValueError(f"Ansible does not know the unit `{unit}`; write `{symbol}`")
    return round(float(found[1]) * 1024**power)


def number_human_readable(size: Any, isbits: Any = False, unit: Any = None) -> Any:
    fitting = [power for power in range(len(_SIZE_PREFIXES)) if size >= 1024**power]
    power = max([0, *fitting]) if unit is None else max(0, _SIZE_PREFIXES.find(unit.upper()))
    name = "bits" if isbits else "Bytes"
    return f"{size / 1024**power:.2f} {_SIZE_PREFIXES[power] + name[0] if power else name}"


def number_log(x: Any, base: Any = math.e) -> Any:
    return math.log10(x) if base == 10 else math.log(x, base)


def number_pow(x: Any, y: Any) -> Any:
    return math.pow(x, y)


def number_root(x: Any, base: Any = 2) -> Any:
    return math.sqrt(x) if base == 2 else math.pow(x, 1 / base)


def list_flatten(mylist: Any, levels: Any = None, skip_nulls: Any = True) -> Any:
    flat = []
    for item in mylist:
        if isinstance(item, (list, tuple)) and (levels is None or levels >= 1):
            flat += list_flatten(item, levels and levels - 1, skip_nulls)
        elif not (skip_nulls and item in (None, "None", "null")):
            flat.append(item)
    return flat


def list_combine(*terms: Any, recursive: Any = False, list_merge: Any = "replace") -> Any:
    def merged(under: Any, over: Any, is_top: bool) -> Any:
        if is_top or recursive and isinstance(under, dict) and isinstance(over, dict):
            if under == over:
                return over
            return under | {key: merged(under[key], over[key], False) if key in under else over[key] for key in over}
        if not (isinstance(under, list) and isinstance(over, list)):
            return over
        way = list_merge.removesuffix("_rp")
        kept = under if way == list_merge else [item for item in under if item not in over]
        return {"replace": over, "keep": under, "append": kept + over, "prepend": over + kept}[way]

    [*lower, combined] = list_flatten(terms, 1) or [{}]
    for mapping in reversed(lower):
        combined = merged(mapping, combined, True)
    return combined


def list_dict2items(mydict: Any, key_name: Any = "key", value_name: Any = "value") -> Any:
    return [{key_name: key, value_name: value} for key, value in mydict.items()]


def list_items2dict(mylist: Any, key_name: Any = "key", value_name: Any = "value") -> Any:
    return {item[key_name]: item[value_name] for item in mylist}


def list_subelements(obj: Any, subelements: Any, skip_missing: Any = False) -> Any:
    pairs = []
    for element in obj.values() if isinstance(obj, dict) else obj:
        inner = element
        for step in subelements.split(".") if isinstance(subelements, str) else subelements:
            inner = [] if skip_missing and step not in inner else inner[step]
        pairs += [(element, item) for item in inner + []]
    return pairs


def _as_sets(operation: Any, a: Any, b: Any, keeps: Any) -> Any:
    """Ansible takes Python's sets where it can. Their order is fixed for numbers, and left to chance for text."""
    items = [*a, *b]
    if all(isinstance(item, int) for item in items):
        return list(operation(set(a), set(b)))
    return [item for at, item in enumerate(items) if keeps(item in a, item in b) and items.index(item) == at]


def list_union(a: Any, b: Any) -> Any:
    return _as_sets(lambda a, b: a | b, a, b, lambda in_a, in_b: True)


def list_intersect(a: Any, b: Any) -> Any:
    return _as_sets(lambda a, b: a & b, a, b, lambda in_a, in_b: in_a and in_b)


def list_difference(a: Any, b: Any) -> Any:
    return _as_sets(lambda a, b: a - b, a, b, lambda in_a, in_b: not in_b)


def list_symmetric_difference(a: Any, b: Any) -> Any:
    return _as_sets(lambda a, b: a ^ b, a, b, lambda in_a, in_b: in_a != in_b)


def list_zip(*lists: Any) -> Any:
    return list(zip(*lists, strict=False))


def list_zip_longest(*lists: Any, fillvalue: Any = None) -> Any:
    return list(itertools.zip_longest(*lists, fillvalue=fillvalue))


def list_product(*lists: Any, repeat: Any = 1) -> Any:
    return list(itertools.product(*lists, repeat=repeat))


def test_regex(
    value: Any, pattern: Any = "", ignorecase: Any = False, multiline: Any = False, match_type: Any = "search"
) -> Any:
    return getattr(_pattern(pattern, ignorecase, multiline), match_type)(str(value))


def test_match(value: Any, pattern: Any = "", ignorecase: Any = False, multiline: Any = False) -> Any:
    return test_regex(value, pattern, ignorecase, multiline, "match")


def test_search(value: Any, pattern: Any = "", ignorecase: Any = False, multiline: Any = False) -> Any:
    return test_regex(value, pattern, ignorecase, multiline)


def test_version(value: Any, version: Any, operator: Any = "eq") -> Any:
    def parts(text: Any) -> Any:
        return [int(part) if part.isdigit() else part for part in re.findall(r"\d+|[a-z]+|[^\da-z.]+", str(text))]

    symbols = {"==": "eq", "=": "eq", "!=": "ne", "<>": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
    return getattr(operators, symbols.get(operator, operator))(parts(value), parts(version))


def test_truthy(value: Any, convert_bool: Any = False) -> Any:
    is_word_for_no = isinstance(value, str) and value.lower().strip() in ("n", "no", "off", "0", "false", "f")
    return value and not (convert_bool and is_word_for_no)


def test_falsy(value: Any, convert_bool: Any = False) -> Any:
    return not test_truthy(value, convert_bool)


def test_contains(seq: Any, value: Any) -> Any:
    return value in seq


def test_subset(a: Any, b: Any) -> Any:
    return set(a) <= set(b)


def test_superset(a: Any, b: Any) -> Any:
    return set(a) >= set(b)


def test_any(items: Any) -> Any:
    return any(items)


def test_all(items: Any) -> Any:
    return all(items)
