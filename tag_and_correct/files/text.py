"""A file or standard input, gzipped or not, as bytes, text or lines."""

import gzip
import hashlib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader, TextIOWrapper
from pathlib import Path
from typing import IO, Any

import chardet

from ..errors import InputError

STDIN = "-"
MAX_RECORD_CHARACTERS = 25_000_000
"""Room for the longest passage even if JSON spells each of its characters with twelve."""
TOO_LONG = f"longer than the limit of {MAX_RECORD_CHARACTERS:,} characters"
CHUNK = 1 << 16

_SAMPLE_BYTES = 4 << 20
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


@contextmanager
def reading(path: str | Path) -> Iterator[None]:
    """Name the file in any error that ends the reading of it."""
    try:
        yield
    except (InputError, OSError, EOFError, UnicodeError, zlib.error) as error:
        name = "standard input" if str(path) == STDIN else path
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {name}: {cause}") from error


def open_bytes(path: str | Path) -> BufferedReader:
    """The content, unzipped, in a buffer that lets its start be looked at even on a pipe."""
    stdin = str(path) == STDIN
    file: Any = open(0 if stdin else path, "rb", _SAMPLE_BYTES, closefd=not stdin)  # noqa: PTH123, SIM115
    if file.peek().startswith(b"\x1f\x8b"):
        unzipped: Any = gzip.GzipFile(fileobj=file)
        unzipped.myfileobj = file  # so that closing one closes both
        return BufferedReader(unzipped, _SAMPLE_BYTES)
    return file


def decode(file: BufferedReader, encoding: str | None = None) -> TextIOWrapper:
    """Bytes that do not fit the encoding arrive as lone surrogates: see `require_unicode`."""
    found = chardet.detect(file.peek(), max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)
    # A file that starts in ASCII may go on in UTF-8.
    encoding = encoding or (found["encoding"] or "utf-8").replace("ascii", "utf-8")
    return TextIOWrapper(file, encoding, errors="surrogateescape", newline="")


def open_text(path: str | Path, encoding: str | None = None) -> IO[str]:
    """Open text in UTF-8, UTF-16 or Windows-1252, or in the `encoding` given."""
    with reading(path):
        return decode(open_bytes(path), encoding)


def read_text(path: str | Path, *, limit: int | None = None, encoding: str | None = None) -> str:
    """The whole file, with its line endings as they are, so that offsets hold.

    A file of more than `limit` characters is refused without being read to its end.
    """
    with open_text(path, encoding) as file, reading(path):
        text = file.read(-1 if limit is None else limit + 1)
        if limit is not None and len(text) > limit:
            raise InputError(f"it is longer than the limit of {limit:,} characters")
        return require_unicode(text, "it")


def numbered_lines(path: str | Path, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, numbered from 1. A missing file fails at the call.

    A line past the limit ends the reading. `read_lines` goes on instead.
    """
    file = open_text(path, encoding)

    def lines() -> Iterator[tuple[int, str]]:
        with file, reading(path):
            for number, line in bounded_lines(file):
                if line is None:
                    raise InputError(f"line {number} is {TOO_LONG}")
                if line.strip():
                    yield number, line

    return lines()


def bounded_lines(file: IO[str]) -> Iterator[tuple[int, str | None]]:
    """Every line with its number. One past the limit is never held whole, and comes as None."""
    for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD_CHARACTERS + 1), ""), 1):
        if len(line) <= MAX_RECORD_CHARACTERS:
            yield number, line
            continue
        yield number, None
        while line and not line.endswith(("\n", "\r")):
            line = file.readline(CHUNK)


def content_hash(path: str | Path) -> str:
    with reading(path), Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def require_unicode(text: str, name: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{name} is not valid UTF-8 text") from None
    return text
