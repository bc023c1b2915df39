"""Results as HTML that needs no other file and runs no script."""

from __future__ import annotations

import html
from collections.abc import Sequence
from typing import TYPE_CHECKING

from .pieces import evidence_pieces, notes, phrase_pieces, roles
from .terminal import NO_ANSWER, without_controls

if TYPE_CHECKING:
    from ..assertions import Assertion

# The colours are translucent, to suit a light or a dark page. Each role also has a line of its own
# kind, for readers who cannot tell the colours apart.
STYLE = """<style>
.tac { line-height: 1.8; overflow-wrap: anywhere; margin: .5em 0 1em; }
.tac p { margin: .2em 0; }
.tac mark { color: inherit; padding: .1em .25em; border-radius: .25em .25em 0 0; }
.tac .subject { background: #0ea5e933; border-bottom: 2px solid #0ea5e9; }
.tac .predicate { background: #d946ef33; border-bottom: 3px double #d946ef; }
.tac .argument { background: #22c55e33; border-bottom: 2px dashed #16a34a; }
.tac ins { font-style: italic; text-decoration: none; }
.tac ins::before { content: "+"; font-size: .75em; vertical-align: super; }
.tac .tuple { font-size: 1.15em; }
.tac .notes, .tac.legend { font-size: .9em; }
.tac .notes span { margin-right: 1.5em; }
.tac .evidence { border-left: 3px solid #8886; padding-left: .75em; }
.tac .error { border-left: 3px solid #dc2626; padding-left: .75em; }
</style>"""

LEGEND = (
    '<p class="tac legend"><mark class="subject">subject</mark> '
    '<mark class="predicate">predicate</mark> <mark class="argument">argument</mark> '
    "&ensp;<ins>word</ins>: added by the model, not in the passage</p>"
)

REPORT_START = f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Questions and facts</title>
<style>
body {{ font-family: system-ui, sans-serif; max-width: 52em; margin: 2em auto; padding: 0 1em; }}
article {{ border-top: 1px solid #8886; }}
h2 {{ font-size: 1.05em; overflow-wrap: anywhere; }}
h2 small {{ font-weight: normal; margin-right: .75em; }}
</style>
{STYLE}
</head>
<body>
<h1>Questions and facts</h1>
{LEGEND}
"""
REPORT_END = "</body>\n</html>\n"


def escape(text: str) -> str:
    return html.escape(without_controls(text))


def as_html(fact: Assertion) -> str:
    """A fact with its own style, as a notebook shows it."""
    return STYLE + facts_html([fact])


def facts_html(facts: Sequence[Assertion], sources: Sequence[str] = ()) -> str:
    """Each fact's tuple, notes and evidence. The page must hold `STYLE`."""
    shown = (
        f'<p class="tuple">{tuple_html(fact)}</p>'
        f'<p class="notes">{_notes(fact, sources[fact.passage] if sources else "")}</p>'
        f'<p class="evidence">{evidence_html(fact)}</p>'
        for fact in facts
    )
    return "".join(map(block, shown)) or block(NO_ANSWER)


def error_html(message: str) -> str:
    return block(f'<p class="error">{escape(message)}</p>')


def article(label: str, question: str, body: str) -> str:
    """One row of a report. `body` is HTML."""
    return f"<article><h2><small>{escape(label)}</small> {escape(question)}</h2>{body}</article>\n"


def block(content: str) -> str:
    # Notebooks would typeset the text between two dollar signs as mathematics.
    return f'<div class="tac tex2jax_ignore mathjax_ignore">{content}</div>'


def tuple_html(fact: Assertion) -> str:
    fields = (
        mark(" ".join(_words(*piece) for piece in phrase_pieces(phrase, fact.evidence)), role)
        for role, phrase in roles(fact)
    )
    return f"({'; '.join(fields)})"


def evidence_html(fact: Assertion) -> str:
    return "".join(mark(escape(text), role) for text, role in evidence_pieces(fact))


def _notes(fact: Assertion, source: str) -> str:
    said = notes(fact, source).items()
    return " ".join(f"<span>{escape(label)}: <b>{escape(text)}</b></span>" for label, text in said)


def _words(text: str, added: bool) -> str:
    return f'<ins title="added by the model">{escape(text)}</ins>' if added else escape(text)


def mark(content: str, role: str | None) -> str:
    return f'<mark class="{role}" title="{role}">{content}</mark>' if role and content else content
