"""Turning question-answering rows into rows with a tuple."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import regex
from tqdm.auto import tqdm

from ..model.text import Span, sentence_spans, widen
from .parsing import CachedParser
from .rows import Row, Skipped
from .selection import select_tuple

# The parser's time and memory grow faster than a sentence's length.
MAX_SENTENCE_CHARACTERS = 2000

_CLOSING_NOTE = regex.compile(r"""(?<=[.!?"”)])(?:\[[^\[\]]*\])+$""")
_sentences_of = lru_cache(maxsize=64)(sentence_spans)


@dataclass
class Report:
    with_tuple: int = 0
    unanswerable: int = 0
    span_only: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)

    def __str__(self) -> str:
        total = self.with_tuple + self.unanswerable + self.span_only.total() + self.dropped.total()
        lines = [
            f"{total:>8} questions",
            f"{self.with_tuple:>8} kept with a tuple ({self.with_tuple / max(total, 1):.1%})",
            f"{self.unanswerable:>8} kept as unanswerable",
            *(f"{n:>8} kept without a tuple: {why}" for why, n in self.span_only.most_common()),
            *(f"{n:>8} dropped: {why}" for why, n in self.dropped.most_common()),
        ]
        return "\n".join(lines)


def derive(records: Sequence[Row | Skipped], parser: CachedParser, report: Report) -> Iterator[Row]:
    """Give each row the tuple that holds its answer, and count the outcomes in `report`."""
    rows = [record for record in records if isinstance(record, Row)]
    report.dropped.update(record.reason for record in records if isinstance(record, Skipped))
    sentences = (row.passage[slice(*span)] for row in rows if (span := _answer_sentence(row)))
    parser.prepare(text for text in sentences if len(text) <= MAX_SENTENCE_CHARACTERS)
    for row in tqdm(rows, desc="choosing tuples", unit=" rows", disable=None):
        if not row.answerable:
            report.unanswerable += 1
        elif isinstance(fields := row.fields or _tuple_for(row, parser), Skipped):
            report.span_only[fields.reason] += 1
        else:
            report.with_tuple += 1
            row = replace(row, fields=fields)
        yield row


def _answer_sentence(row: Row) -> Span | None:
    """Without a closing note such as `[citation needed]`, which would stick to the last word."""
    if row.fields or not row.answer:
        return None
    start, end = widen(_sentences_of(row.passage), row.answer)
    note = _CLOSING_NOTE.search(row.passage, row.answer[1], end)
    return start, note.start() if note else end


def _tuple_for(row: Row, parser: CachedParser) -> tuple[str, ...] | Skipped:
    sentence = _answer_sentence(row)
    assert sentence and row.answer
    start, end = sentence
    if end - start > MAX_SENTENCE_CHARACTERS:
        return Skipped("the sentence is too long to parse")
    answer = (row.answer[0] - start, row.answer[1] - start)
    return select_tuple(parser[row.passage[start:end]], row.question, answer)
