"""Records from CSV and TSV, as spreadsheets save them and as people type them."""

import csv
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, zip_longest
from typing import IO

from ..errors import InputError
from .columns import Columns, Record, column_key
from .text import MAX_RECORD_CHARACTERS, TOO_LONG, bounded_lines, require_unicode

_SEPARATORS = ",\t;|"
_LINES_ABOVE_HEADER = 50
_HEADER_CHARACTERS = 200_000

_Lines = Iterator[tuple[int, str | None]]


@dataclass(frozen=True)
class _Header:
    keys: list[str]
    separator: str
    padded: bool
    """Whether a space follows each separator, which is then no part of the cell."""

    def split(self, lines: Iterator[str]) -> list[str]:
        options = {"delimiter": self.separator, "skipinitialspace": self.padded, "strict": True}
        return next(csv.reader(lines, **options))  # type: ignore[arg-type]

    def values(self, cells: list[str]) -> dict[str, str]:
        if any(cell.strip() for cell in cells[len(self.keys) :]):
            raise InputError(
                f"it has {len(cells)} cells and the header {len(self.keys)}: "
                f"a cell that holds {self.separator!r} needs quotes around it"
            )
        named = zip_longest(self.keys, cells[: len(self.keys)], fillvalue="")
        return {key: require_unicode(cell, "it") for key, cell in named if key}


def table_records(file: IO[str], columns: Columns) -> Iterator[Record]:
    """A missing column fails at the call."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    lines = bounded_lines(file)
    header = _find_header(lines, columns)
    return _records(lines, header, columns) if header else iter(())


def _find_header(lines: _Lines, columns: Columns) -> _Header | None:
    """The first line that has the wanted columns, with the separator that shows them."""

    def fit(header: _Header) -> tuple[int, int]:
        return len(columns.find(header.keys)), len(header.keys)

    nearest: _Header | None = None
    for number, line in islice(lines, _LINES_ABOVE_HEADER):
        if line is None or len(line) > _HEADER_CHARACTERS:
            raise InputError(f"line {number} is too long for a header, and none came before it")
        header = max((_as_header(line, separator) for separator in _SEPARATORS), key=fit)
        found = columns.find(header.keys)
        if found and not columns.missing(header.keys):
            for key in found.values():
                if header.keys.count(key) > 1:
                    raise InputError(f"line {number}: two columns are named {key!r}")
            return header
        if header.keys and (not nearest or _nearer(header, nearest, columns)):
            nearest = header
    if nearest:
        raise InputError(columns.missing(nearest.keys) or f"no known column among {nearest.keys}")
    return None


def _nearer(header: _Header, other: _Header, columns: Columns) -> bool:
    """Whether a later line is likelier to be the header. One with a single cell is a title."""
    mine, theirs = ((len(columns.find(h.keys)), len(h.keys) > 1) for h in (header, other))
    return mine > theirs


def _as_header(line: str, separator: str) -> _Header:
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    keys = list(map(column_key, cells))
    while keys and not keys[-1]:
        keys.pop()
    return _Header(keys, separator, padded=f"{separator} " in line)


def _records(lines: _Lines, header: _Header, columns: Columns) -> Iterator[Record]:
    again: deque[tuple[int, str | None]] = deque()
    for number, line in iter(lambda: again.popleft() if again else next(lines, None), None):
        if line is None:
            yield Record(number, error=f"it is {TOO_LONG}")
            continue
        continued: list[tuple[int, str | None]] = []
        # A quote left open among lines that are read again would fail where the first one did.
        cells = _cells(line, iter(()) if again else _continuation(lines, continued), header)
        if cells is None or _is_unquoted_tsv([line, *(text for _, text in continued)], header):
            # A stray quote must not swallow the rows after it.
            again.extend(continued)
            cells = _literal_cells(line, header)
        if cells is None:
            yield Record(
                number, error='a quote is not closed, or one in a cell is not doubled ("")'
            )
        elif "".join(cells).strip() and not _repeats_header(cells, header):
            yield columns.record(number, "line", partial(header.values, cells))


def _continuation(lines: _Lines, taken: list[tuple[int, str | None]]) -> Iterator[str]:
    """Further lines for a quoted cell, up to the limit. Those read are noted in `taken`."""
    size = 0
    for number, line in lines:
        taken.append((number, line))
        if line is None or (size := size + len(line)) > MAX_RECORD_CHARACTERS:
            return
        yield line


def _cells(line: str, further: Iterator[str], header: _Header) -> list[str] | None:
    try:
        return header.split(chain([line], further))
    except csv.Error:
        return None


def _is_unquoted_tsv(lines: list[str | None], header: _Header) -> bool:
    """Several lines that are each a whole row, between two quotes that only happen to pair up."""
    return len(lines) > 1 and all(_literal_cells(line or "", header) for line in lines)


def _literal_cells(line: str, header: _Header) -> list[str] | None:
    """Most programs write TSV with no quoting, so that a quote in it is only text."""
    cells = line.rstrip("\r\n").split("\t")
    return cells if header.separator == "\t" and len(cells) == len(header.keys) > 1 else None


def _repeats_header(cells: list[str], header: _Header) -> bool:
    """As where files were joined end to end."""
    pairs = zip_longest(cells, header.keys, fillvalue="")
    return all(column_key(cell) == key for cell, key in pairs)
