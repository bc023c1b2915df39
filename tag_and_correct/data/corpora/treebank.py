"""Sentences that come as Penn Treebank tokens."""

from collections.abc import Sequence

import regex

from ...model.text import Span

_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_QUOTES = {"``": '"', "''": '"', "`": "'"}
_NO_SPACE_BEFORE = regex.compile(r"[.,;:!?%)\]}]|''|n't|'(?:s|re|ve|ll|d|m)?")
_NO_SPACE_AFTER = frozenset({"(", "[", "{", "$", "``", "`"})


def detokenize(tokens: Sequence[str]) -> tuple[str, list[Span]]:
    """The sentence as people write it, and each token's span in it."""
    text, spans, previous = "", [], "("
    for escaped in tokens:
        token = _ESCAPES.get(escaped, escaped)
        if previous not in _NO_SPACE_AFTER and not _NO_SPACE_BEFORE.fullmatch(token):
            text += " "
        start = len(text)
        text += _QUOTES.get(token, token)
        spans.append((start, len(text)))
        previous = token
    return text, spans
