"""A fact cut into the stretches of text that are shown differently."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..assertions import Assertion, Phrase

# Text with no full stops is one sentence, however long.
_CONTEXT_CHARACTERS = 300


def roles(fact: Assertion) -> list[tuple[str, Phrase]]:
    arguments = [("argument", argument) for argument in fact.arguments]
    return [("subject", fact.subject), ("predicate", fact.predicate), *arguments]


def referent(fact: Assertion) -> str:
    """What a pronoun subject stands for, if that is known."""
    return str(fact.subject.refers_to or "")


def notes(fact: Assertion, source: str = "") -> dict[str, str]:
    """What is said under a tuple, by label."""
    said = {
        "answer": str(fact.answer or ""),
        "score": f"{fact.score:.2f}",
        f"“{fact.subject}”": referent(fact),
        "from": source,
    }
    return {label: text for label, text in said.items() if text}


def phrase_pieces(phrase: Phrase, evidence: Phrase) -> list[tuple[str, bool]]:
    """The phrase's words in runs, each with whether the model added it."""
    offset, rest, pieces = evidence.spans[0][0], f" {phrase.text} ", []
    for start, end in phrase.spans:
        copied = evidence.text[start - offset : end - offset]
        added, _, after = rest.partition(f" {copied} ")
        pieces += [(added.strip(), True), (copied, False)]
        rest = f" {after}"
    return [piece for piece in [*pieces, (rest.strip(), True)] if piece[0]]


def evidence_pieces(fact: Assertion) -> Iterator[tuple[str, str | None]]:
    """The evidence sentence in runs, each with its role in the tuple, if it has one."""
    text, offset, done = fact.evidence.text, fact.evidence.spans[0][0], 0
    marked = sorted((span, role) for role, phrase in roles(fact) for span in phrase.spans)
    for (start, end), role in marked:
        if start - offset >= done:
            yield _shortened(text[done : start - offset]), None
            done = end - offset
            yield text[start - offset : done], role
    yield _shortened(text[done:]), None


def _shortened(text: str) -> str:
    if len(text) <= 2 * _CONTEXT_CHARACTERS:
        return text
    return f"{text[:_CONTEXT_CHARACTERS]} […] {text[-_CONTEXT_CHARACTERS:]}"
