"""Results as text for people to read."""

from collections.abc import Sequence

import regex

from .assertions import Assertion

NO_ANSWER = "No answer found."


def printable(text: str) -> str:
    """One line, with nothing in it that a terminal would obey."""
    return regex.sub(r"\p{Cc}", "\N{REPLACEMENT CHARACTER}", " ".join(text.split()))


def as_text(facts: Sequence[Assertion], sources: Sequence[str] = ()) -> str:
    """`sources` names the passages, where there are several."""
    lines = []
    for fact in facts:
        notes = [f"answer: {fact.answer}"] if fact.answer else []
        notes.append(f"score: {fact.score:.2f}")
        if len(sources) > 1:
            notes.append(f"from: {sources[fact.passage]}")
        lines += [printable(str(fact)), "  " + "   ".join(map(printable, notes))]
    return "\n".join(lines) or NO_ANSWER
