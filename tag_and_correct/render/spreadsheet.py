"""Results as CSV that a spreadsheet opens as text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from .pieces import referent
from .terminal import without_controls

if TYPE_CHECKING:
    from ..assertions import Assertion

COLUMNS = (
    "id question rank subject predicate arguments answer score refers_to "
    "evidence answer_start answer_end file error"
).split()

_FORMULA = re.compile(r"\t|\r|\s*[=+\-@＝＋－＠]")


def fact_cells(fact: Assertion) -> dict[str, object]:
    start, end = fact.answer.spans[0] if fact.answer else ("", "")
    return {
        "subject": fact.subject,
        "predicate": fact.predicate,
        "arguments": "; ".join(map(str, fact.arguments)),
        "answer": fact.answer,
        "score": round(fact.score, 4),
        "refers_to": referent(fact),
        "evidence": fact.evidence,
        "answer_start": start,
        "answer_end": end,
    }


def cell(value: object) -> str:
    """An apostrophe goes before text that a spreadsheet would compute."""
    text = without_controls("" if value is None else str(value))
    return f"'{text}" if _FORMULA.match(text) else text


def csv_line(values: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(cell, values))
    return line.getvalue()
