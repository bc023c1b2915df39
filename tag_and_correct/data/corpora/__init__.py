"""Readers for question-answering corpora. A record's keys tell which corpus it is from."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow.parquet

from ...errors import InputError
from ...files import as_record, numbered_lines, open_text, parse_json, parse_record, read_text
from ..rows import Row, Skipped
from . import qamr, qasrl, qed, squad

Record = dict[str, Any]


def read_corpus(path: str | Path) -> Iterator[Row | Skipped]:
    """Read SQuAD, QED, QA-SRL, QAMR or the rows that `derive` writes.

    A record that is well formed but unusable comes as `Skipped`. A malformed one is an error.
    """
    path = Path(path)
    name = path.name.partition(".")[0]
    unit, items, parse = _items(path)
    for number, item in items:
        with _naming(f"{path}, {unit} {number}"):
            yield from _rows(parse(item), f"{name}-{number}")


def _items(path: Path) -> tuple[str, Iterable[tuple[int, Any]], Callable[[Any], Record]]:
    """What the file's items are called, the numbered items, and how one becomes a record."""
    kind = Path(path.name.lower().removesuffix(".gz")).suffix
    if kind == ".json" and not _is_json_lines(path):
        text = read_text(path)
        with _naming(str(path)):
            content = parse_json(text)
            records = content if isinstance(content, list) else list(squad.flatten(content["data"]))
        return "record", enumerate(records, 1), as_record
    if kind == ".parquet":
        with _naming(str(path)):
            return "row", enumerate(pyarrow.parquet.read_table(path).to_pylist(), 1), as_record
    lines = numbered_lines(path)
    if kind == ".tsv":
        return "line", lines, partial(qamr.parse_line, sentences=qamr.read_sentences(path))
    return "line", lines, parse_record


def _is_json_lines(path: Path) -> bool:
    """`datasets` writes a record on each line, also to a file named `.json`."""
    with open_text(path) as file:
        first = file.readline().strip()
    return first.startswith("{") and first.endswith("}") and '"paragraphs"' not in first


def _rows(record: Record, default_id: str) -> Iterator[Row | Skipped]:
    if "paragraph_text" in record:
        read = qed.rows
    elif "verbentries" in record:
        read = qasrl.rows
    elif "positions" in record:
        read = qamr.rows
    elif "answers" in record:
        read = squad.rows
    elif "tuple" in record or "answer" in record:
        yield Row.from_record(record, default_id)
        return
    else:
        raise InputError(f"no tuple, answer or answers among the columns {list(record)}")
    # Public corpora have a few faulty records, which their users cannot mend.
    try:
        yield from read(record, default_id)
    except InputError as error:
        yield Skipped(str(error))


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"cannot read {place}: No such file or directory") from None
    except KeyError as error:
        raise InputError(f"{place}: {error} is missing") from error
    except (ValueError, TypeError, IndexError, AttributeError) as error:
        raise InputError(f"{place}: {error}") from error
