"""Results as text, plain or in colour."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from .pieces import evidence_pieces, notes, phrase_pieces, roles

if TYPE_CHECKING:
    from ..assertions import Assertion

NO_ANSWER = "No answer found."

# Select Graphic Rendition codes. The terminal's theme chooses the shades.
_COLOURS = {"subject": "1;36", "predicate": "1;35", "argument": "1;32"}
_UNDERLINED_ITALIC = "3;4"


def without_controls(text: str) -> str:
    """Text with nothing in it that a terminal would obey, but for tabs and line ends."""
    return re.sub(r"(?![\t\n]|\r\n)[\0-\x1f\x7f-\x9f]", "\N{REPLACEMENT CHARACTER}", text)


def printable(text: str) -> str:
    """One line, with nothing in it that a terminal would obey."""
    return _inline(text).strip()


def as_text(facts: Sequence[Assertion], sources: Sequence[str] = (), colour: bool = False) -> str:
    """`sources` names the passages, where there are several. Colour adds the evidence."""
    lines = []
    for fact in facts:
        said = notes(fact, sources[fact.passage] if len(sources) > 1 else "")
        lines.append(_coloured_tuple(fact) if colour else printable(str(fact)))
        lines.append("  " + "   ".join(printable(f"{key}: {text}") for key, text in said.items()))
        if colour:
            lines.append("  " + "".join(_paint(*piece) for piece in evidence_pieces(fact)))
    return "\n".join(lines) or NO_ANSWER


def _coloured_tuple(fact: Assertion) -> str:
    fields = (
        " ".join(_paint(text, role, added) for text, added in phrase_pieces(phrase, fact.evidence))
        for role, phrase in roles(fact)
    )
    return f"({'; '.join(fields)})"


def _paint(text: str, role: str | None, added: bool = False) -> str:
    if role is None:
        return _inline(text)
    codes = f"{_COLOURS[role]};{_UNDERLINED_ITALIC}" if added else _COLOURS[role]
    return f"\x1b[{codes}m{_inline(text)}\x1b[0m"


def _inline(text: str) -> str:
    return without_controls(re.sub(r"\s+", " ", text))
