"""SQuAD 1.1 and 2.0, as nested JSON or as the Hub's flat columns."""

from collections.abc import Iterator
from typing import Any

from ...files import text_field
from ...model.text import Span, sentence_spans, widen
from ..cells import is_blank, structured, text_of
from ..question_words import content_stems
from ..rows import Row, locate, mentions


def with_answers_parsed(record: dict[str, Any]) -> dict[str, Any]:
    """A table has the answers as JSON in a cell, or just the one answer."""
    answers = structured(record["answers"])
    if not isinstance(answers, dict | list):
        answers = [] if is_blank(answers) else [answers]
    if isinstance(answers, list):
        answers = [a if isinstance(a, dict) else {"text": text_of(a)} for a in answers]
    return record | {"answers": answers}


def rows(record: dict[str, Any], default_id: str) -> Iterator[Row]:
    question, passage = text_field(record, "question"), text_field(record, "passage")
    answers = record["answers"]
    if isinstance(answers, dict):
        starts = answers.get("answer_start") or [None] * len(answers["text"])
        found = list(zip(answers["text"], starts, strict=True))
    else:
        found = [(answer["text"], answer.get("answer_start")) for answer in answers]
    yield Row(
        id=str(record.get("id", default_id)),
        question=question,
        passage=passage,
        article=record.get("title") or "",
        answer=_best_mention(question, passage, locate(passage, *found[0])) if found else None,
        other_answers=tuple(dict.fromkeys(str(text) for text, _ in found[1:])),
    )


def _best_mention(question: str, passage: str, given: Span) -> Span:
    """Some copies of SQuAD point at the answer's first mention, whatever the question asks."""
    answer = passage[slice(*given)]
    if passage.find(answer) < given[0] or passage.count(answer) == 1:
        return given
    asked, sentences = content_stems(question), sentence_spans(passage)
    return max(
        mentions(passage, answer),
        key=lambda span: len(asked & content_stems(passage[slice(*widen(sentences, span))])),
        default=given,
    )
