"""Reads rule files from paths, URLs and mappings, and notices when the files change."""

import codecs
import json
import os
import urllib.request
from collections.abc import Mapping, Sequence
from http.client import HTTPException
from pathlib import Path
from typing import Any

from .errors import LoadError

#: A path, an http(s) URL, or the rules themselves as a mapping.
Source = str | os.PathLike[str] | Mapping[str, Any]

URL_TIMEOUT_SECONDS = 30
#: One byte more than the engine takes, so that it is the engine that reports the limit.
MOST_BYTES = (16 << 20) + 1


def is_url(source: Source) -> bool:
    return isinstance(source, str) and source.startswith(("http://", "https://"))


def listed(sources: Source | Sequence[Source]) -> Sequence[Source]:
    return [sources] if isinstance(sources, (str, os.PathLike, Mapping)) else sources


def anchored(source: Source) -> Source:
    """Makes a path proof against a later change of directory. Links stay, as a deployment may repoint them."""
    return source if isinstance(source, Mapping) or is_url(source) else Path(source).absolute()


def read(source: Source, position: int) -> dict[str, str]:
    """Returns the file as the engine takes it."""
    if isinstance(source, Mapping):
        return {"name": f"<inline rules {position}>", "text": json.dumps(source, indent=2, ensure_ascii=False)}
    name = os.fspath(source)
    try:
        with urllib.request.urlopen(name, timeout=URL_TIMEOUT_SECONDS) if is_url(name) else open(name, "rb") as file:
            content: bytes = file.read(MOST_BYTES)
        is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return {"name": name, "text": content.decode("utf-16" if is_utf16 else "utf-8-sig")}
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise LoadError(f"{name}:{line}: the file is not UTF-8 text; save it as UTF-8") from error
    except (OSError, HTTPException) as error:
        raise LoadError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error


def fingerprint(sources: Sequence[Source]) -> list[object]:
    """Differs whenever one of the local files has been written, replaced or removed."""
    marks: list[object] = []
    for source in sources:
        if isinstance(source, Path):
            try:
                status = source.stat()
                marks.append((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
            except OSError as error:
                marks.append(error.errno)
    return marks
