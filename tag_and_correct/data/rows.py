"""The row that every corpus is read into, and that training and scoring take."""

import re
from dataclasses import dataclass
from sys import intern
from typing import Any

from ..errors import InputError
from ..files import as_record, text_field
from ..model.question import QuestionWord
from ..model.text import PRONOUNS, Span
from .cells import is_blank, structured, text_of, tuple_fields

UNSURE: Span = (0, 0)


@dataclass(frozen=True)
class Row:
    """A question about a passage. With neither `fields` nor `answer`, the passage has no answer."""

    id: str
    question: str
    passage: str
    article: str = ""
    answer: Span | None = None
    other_answers: tuple[str, ...] = ()
    """Further right wordings of the short answer, for scoring."""
    fields: tuple[str, ...] | None = None
    """The tuple: subject, predicate, then the arguments."""
    referent: Span | None = None
    """What a pronoun subject stands for. `UNSURE` where it was looked for and not found."""
    question_words: tuple[QuestionWord, ...] = ()

    def __post_init__(self) -> None:
        for name in ("question", "passage"):
            if not getattr(self, name).strip():
                raise InputError(f"the {name} is empty")

    @property
    def answerable(self) -> bool:
        return self.answer is not None or self.fields is not None

    @property
    def answer_text(self) -> str:
        return self.passage[slice(*self.answer)] if self.answer else ""

    def to_record(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "id": self.id,
            "article": self.article,
            "question": self.question,
            "passage": self.passage,
            "tuple": None,
            "answer": self.answer and {"text": self.answer_text, "start": self.answer[0]},
        }
        if self.fields:
            subject, predicate, *arguments = self.fields
            record["tuple"] = {"subject": subject, "predicate": predicate, "arguments": arguments}
        if self.other_answers:
            record["other_answers"] = list(self.other_answers)
        if self.referent:
            mention = {"text": self.passage[slice(*self.referent)], "start": self.referent[0]}
            record["refers_to"] = None if self.referent == UNSURE else mention
        if self.question_words:
            record["question_words"] = [list(word) for word in self.question_words]
        return record

    @classmethod
    def from_record(cls, record: dict[str, Any], default_id: str) -> "Row":
        passage, fields = text_field(record, "passage", "context"), tuple_fields(record)
        # Tables and Parquet have the column in every row, also where nothing was looked for.
        looked = "refers_to" in record and fields and fields[0].lower() in PRONOUNS
        others = structured(record.get("other_answers"))
        others = others if isinstance(others, list) else [others]
        return cls(
            id=default_id if is_blank(record.get("id")) else str(record["id"]),
            question=text_field(record, "question"),
            passage=passage,
            article="" if is_blank(record.get("article")) else str(record["article"]),
            answer=_span(passage, record.get("answer"), record.get("answer_start")),
            other_answers=tuple(str(other) for other in others if not is_blank(other)),
            fields=fields,
            referent=_span(passage, record.get("refers_to")) or (UNSURE if looked else None),
            question_words=_question_words(structured(record.get("question_words")) or ()),
        )


@dataclass(frozen=True)
class Skipped:
    """A record of a corpus that gives no row."""

    reason: str


@dataclass(frozen=True)
class Irrelevant(Skipped):
    """A tuple that is labelled as no answer. Another tuple of its passage may still be one."""

    row: Row


def mentions(passage: str, answer: str) -> list[Span]:
    """Where the answer stands as whole words: not `one` in `stone`."""
    return [found.span() for found in re.finditer(rf"(?<!\w){re.escape(answer)}(?!\w)", passage)]


def locate(passage: str, answer: Any, start: Any) -> Span:
    """The answer's span: at `start` if its text stands there, else at the nearest place it does."""
    if not isinstance(answer, str):
        raise InputError("the answer is not text")
    answer = answer.strip()
    if is_blank(start):
        start = next(iter(mentions(passage, answer)), (0, 0))[0]
    try:
        hint = max(int(float(start)), 0)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"the answer's start {start!r} is not a number") from None
    places = {passage.find(answer, hint), passage.rfind(answer, 0, hint + len(answer))} - {-1}
    if not answer or not places:
        raise InputError("the answer is not in the passage")
    nearest = min(places, key=lambda place: abs(place - hint))
    return nearest, nearest + len(answer)


def _span(passage: str, given: Any, start: Any = None) -> Span | None:
    if is_blank(given):
        return None
    if not (isinstance(given, str) and given.strip() in passage):
        given = structured(given)
    given = as_record(given) if isinstance(given, dict) else {"text": given, "start": start}
    return locate(passage, text_of(given["text"]), given.get("start")) if given else None


def _question_words(given: Any) -> tuple[QuestionWord, ...]:
    try:
        return tuple(QuestionWord(str(a), bool(b), intern(c), intern(d)) for a, b, c, d in given)
    except (TypeError, ValueError):
        raise InputError("question_words is not a list of [text, is_keyword, tag, label]") from None
