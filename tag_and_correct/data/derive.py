"""Turning question-answering rows into rows with a tuple."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import regex
from tqdm.auto import tqdm

from ..keywords.questions import words_of
from ..model.text import PRONOUNS, Span, sentence_spans, widen
from .parsing import CachedParser
from .question_words import asked_stems, content_stems
from .referents import find_referent
from .rows import UNSURE, Row, Skipped
from .selection import field_texts, select_tuple

# The parser's time and memory grow faster than a sentence's length.
MAX_SENTENCE_CHARACTERS = 2000
_SENTENCES_BACK = 3
_QUESTIONS_AT_ONCE = 1000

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
    """Give each row its keywords and the tuple that holds its answer, and count the outcomes."""
    rows = [record for record in records if isinstance(record, Row)]
    report.dropped.update(record.reason for record in records if isinstance(record, Skipped))
    parser.prepare(row.passage[slice(*span)] for row in rows if (span := _answer_sentence(row)))
    parts = (rows[at : at + _QUESTIONS_AT_ONCE] for at in range(0, len(rows), _QUESTIONS_AT_ONCE))
    questions = (words for part in parts for words in words_of([row.question for row in part]))
    progress = tqdm(rows, desc="choosing tuples", unit=" rows", disable=None)
    for row, words in zip(progress, questions, strict=True):
        row = replace(row, question_words=words)
        if not row.answerable:
            report.unanswerable += 1
        elif isinstance(done := row if row.fields else _with_tuple(row, parser), Skipped):
            report.span_only[done.reason] += 1
        else:
            report.with_tuple += 1
            row = done
        yield row


def _answer_sentence(row: Row) -> Span | None:
    if row.fields or not row.answer:
        return None
    start, end = _without_note(row, widen(_sentences_of(row.passage), row.answer))
    return (start, end) if end - start <= MAX_SENTENCE_CHARACTERS else None


def _without_note(row: Row, sentence: Span) -> Span:
    """A closing note such as `[citation needed]` would stick to the last word."""
    start, end = sentence
    assert row.answer
    note = _CLOSING_NOTE.search(row.passage, row.answer[1] if row.answer[0] < end else start, end)
    return start, note.start() if note else end


def _with_tuple(row: Row, parser: CachedParser) -> Row | Skipped:
    span = _answer_sentence(row)
    if not span or not row.answer:
        return Skipped("the sentence is too long to parse")
    start, end = span
    sentence, keywords = parser[row.passage[start:end]], asked_stems(row.question_words)
    answer = (row.answer[0] - start, row.answer[1] - start)
    wording = select_tuple(sentence, row.question, answer, keywords)
    if isinstance(wording, Skipped):
        return wording
    row = replace(row, fields=(fields := field_texts(wording)))
    if fields[0].lower() not in PRONOUNS:
        return row
    earlier = [_without_note(row, s) for s in _sentences_of(row.passage) if s[1] <= start]
    starts = {
        parser[row.passage[first:last]]: first
        for first, last in earlier[-_SENTENCES_BACK:]
        if last - first <= MAX_SENTENCE_CHARACTERS
    } | {sentence: start}
    unsaid = keywords - content_stems(" ".join(fields))
    return replace(row, referent=find_referent(wording.tokens[0], starts, unsaid) or UNSURE)
