"""Reading users' files, with errors that name the file and the line."""

import gzip
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from .errors import InputError

STDIN = "-"


def open_text(path: str | Path) -> IO[str]:
    """Open UTF-8 text, gzipped or not. Bytes that are not UTF-8 arrive as lone surrogates."""
    opener: Any = gzip.open if str(path).endswith(".gz") else open
    source = 0 if str(path) == STDIN else path
    try:
        return opener(source, "rt", encoding="utf-8-sig", errors="surrogateescape", newline="")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def read_text(path: str | Path) -> str:
    """The whole file, with its line endings as they are, so that offsets hold."""
    with open_text(path) as file:
        return require_unicode(file.read(), str(path))


def numbered_lines(path: str | Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, numbered from 1. A missing file fails at the call."""
    file = open_text(path)

    def lines() -> Iterator[tuple[int, str]]:
        with file:
            yield from ((number, line) for number, line in enumerate(file, 1) if line.strip())

    return lines()


def require_unicode(text: str, name: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{name} is not valid UTF-8 text") from None
    return text


def parse_json(text: str) -> Any:
    require_unicode(text, "it")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON at character {error.pos + 1}: {error.msg}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"not usable JSON: {error}") from None


def parse_record(line: str) -> dict[str, Any]:
    """One JSON object, with its keys trimmed and in lower case."""
    return as_record(parse_json(line))


def as_record(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError("expected a JSON object")
    return {key.strip().lower(): item for key, item in value.items()}


def text_field(record: Mapping[str, Any], *names: str) -> str:
    """The text under the first of `names` that the record has."""
    for name in names:
        if name in record:
            if not isinstance(record[name], str):
                raise InputError(f"the {name} is not text")
            return record[name]
    raise InputError(f"no {' or '.join(names)} among the columns {list(record)}")
