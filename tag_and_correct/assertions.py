"""The results. Spans are `[start, end)` character offsets into the passage as it was given."""

from dataclasses import dataclass
from typing import Any

from .model.text import Span
from .render import as_html


@dataclass(frozen=True)
class Phrase:
    """Words of the passage, and any glue words that were added. An added word has no span."""

    text: str
    spans: tuple[Span, ...] = ()
    refers_to: "Phrase | None" = None
    """For a subject that is a pronoun, its mention in the passage. None when unsure."""

    def __str__(self) -> str:
        return self.text

    def to_dict(self) -> dict[str, Any]:
        record: dict[str, Any] = {"text": self.text, "spans": [list(span) for span in self.spans]}
        return record | ({"refers_to": self.refers_to.to_dict()} if self.refers_to else {})


@dataclass(frozen=True)
class Assertion:
    """A fact that answers the question."""

    subject: Phrase
    predicate: Phrase
    arguments: tuple[Phrase, ...]
    answer: Phrase | None
    """The short answer. None from a model that has no head for it."""
    evidence: Phrase
    """The sentence that the fact comes from."""
    score: float
    passage: int = 0
    """The index among several passages."""

    @property
    def fields(self) -> tuple[str, ...]:
        return tuple(phrase.text for phrase in (self.subject, self.predicate, *self.arguments))

    def __str__(self) -> str:
        return f"({'; '.join(self.fields)})"

    def _repr_html_(self) -> str:
        return as_html(self)

    def to_dict(self) -> dict[str, Any]:
        return {
            "passage": self.passage,
            "score": round(self.score, 4),
            "subject": self.subject.to_dict(),
            "predicate": self.predicate.to_dict(),
            "arguments": [argument.to_dict() for argument in self.arguments],
            "answer": self.answer and self.answer.to_dict(),
            "evidence": self.evidence.to_dict(),
        }
