"""Readers for question-answering corpora. A record's keys tell which corpus it is from."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...files import Columns, read_records
from ..cells import has_tuple, relevance
from ..rows import Irrelevant, Row, Skipped
from . import qamr, qasrl, qed, squad, webassertions

_REQUIRED = {
    "question": ("question", "query", "question_text"),
    "passage": ("passage", "context", "paragraph_text"),
}
_OPTIONAL = {
    "id": ("id",),
    "article": ("article",),
    "tuple": ("tuple", "assertion"),
    "subject": ("subject",),
    "predicate": ("predicate", "relation"),
    "arguments": ("arguments", "args"),
    "answer": ("answer",),
    "label": ("label", "relevance", "relevance_label", "relevant", "is_relevant"),
}


def read_corpus(
    path: str | Path, *, columns: Mapping[str, str] | None = None, encoding: str | None = None
) -> Iterator[Row | Skipped]:
    """Read rows, SQuAD, QED, QA-SRL, QAMR or annotated WebAssertions items.

    `columns` gives the file's own names, as in `{"question": "Search term"}`. A record that is well
    formed but unusable comes as `Skipped`. A malformed one is an error.
    """
    path = Path(path)
    if webassertions.is_annotated(path, encoding):
        yield from (item.row for item in webassertions.read_annotated(path, encoding))
        return
    if qamr.is_qamr(path, encoding):
        records = qamr.read_records(path, encoding)
    else:
        records = read_records(path, _wanted(columns or {}), encoding=encoding)
    for record in records:
        with _naming(f"{path}, {record.place}"):
            # QA-SRL keeps its questions deeper in the record.
            if record.error and "verbentries" not in record.values:
                raise InputError(record.error)
            yield from _rows(record.values, f"{path.name.partition('.')[0]}-{record.number}")


def _wanted(renamed: Mapping[str, str]) -> Columns:
    known = [*_REQUIRED, *_OPTIONAL]
    if unknown := renamed.keys() - known:
        raise InputError(f"{min(unknown)!r} is not among the columns that can be renamed: {known}")
    required = _REQUIRED | {column: (name,) for column, name in renamed.items()}
    return Columns(required, {c: names for c, names in _OPTIONAL.items() if c not in renamed})


def _rows(record: dict[str, Any], default_id: str) -> Iterator[Row | Skipped]:
    if "paragraph_text" in record and record.keys() & {"original_nq_answers", "answer_spans"}:
        read = qed.rows
    elif "verbentries" in record:
        read = qasrl.rows
    elif "positions" in record:
        read = qamr.rows
    elif "answers" in record and not has_tuple(record):
        read, record = squad.rows, squad.with_answers_parsed(record)
    elif has_tuple(record) or "answer" in record:
        yield _labelled(Row.from_record(record, default_id), relevance(record.get("label")))
        return
    else:
        raise InputError(f"no tuple, answer or answers among the columns {list(record)}")
    # Public corpora have a few faulty records, which their users cannot mend.
    try:
        yield from read(record, default_id)
    except InputError as error:
        yield Skipped(str(error))


def _labelled(row: Row, relevant: bool | None) -> Row | Skipped:
    if relevant and not row.answerable:
        raise InputError("it is labelled as relevant, but has neither a tuple nor an answer")
    if relevant is False and row.answerable:
        return Irrelevant("the tuple is labelled as not relevant", row)
    return row


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise InputError(f"{place}: {error} is missing") from error
    except (ValueError, TypeError, IndexError, AttributeError) as error:
        raise InputError(f"{place}: {error}") from error
