"""Words and sentences, defined once on a text's characters."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import itemgetter

import regex

Span = tuple[int, int]
PRONOUNS = frozenset({"he", "she", "it", "they"})

_LETTERS = r"[\p{L}\p{N}_] [\p{L}\p{N}\p{M}\p{Cf}_]*+"
_CLITIC = r"['’] (?i: s|re|ve|ll|d|m ) (?![\p{L}\p{N}])"
# The bounds keep the time linear on text that never lets a word end.
_WORD = regex.compile(
    r"""
      (?: \p{L}\. ){2,12} (?![\p{L}\p{N}])              # U.S.
    | </? \w{1,40} > | \[ [A-Z]{2,40} \]                # <br> [MASK]
    | (?: (?<![^\s(]) [-−+.] (?=\d) | \p{Sc} (?=\d) )?  # -5 .5 $5
      LETTERS
      (?: (?: [-‐‑&@] | \.(?=\p{Ll}) | (?<=\d) [.,:/] (?=\d) | (?!CLITIC) ['’] ) LETTERS ){0,32}
      (?: (?<=\d) % )?
    | CLITIC                                            # apart, as "it's" spans two fields
    | \p{Regional_Indicator}{1,2}                       # a flag: \X is quadratic on a run of them
    | (?=\S) \X
    """.replace("LETTERS", _LETTERS).replace("CLITIC", _CLITIC),
    regex.VERBOSE,
)

# The Markdown that stands apart from the line before: heading, list item, table row or underline.
_RULE = r"[-=]{3,}+ [^\S\n]*+ $"
_BLOCK = r"(?: \#{1,6} | [-*+•] | \d{1,2}[.)] ) [^\S\n] | \| | RULE"
_SENTENCE_END = regex.compile(
    r"""
      (?<! (?<![\p{L}\p{N}'’°]) (?: \p{L} | (?i:
            mr|mrs|ms|dr|prof|st|mt|ft|jr|sr|gen|col|lt|sgt|capt|rev|gov|sen|rep|hon|fr
            |vs|cf|ca|al|vol|pp|fig|approx|inc|ltd|co|corp|bros|op|lit|pl
            |jan|feb|aug|sept|oct|nov|dec ) ) (?=\.) )
      (?! (?<=\b(?i:no)) \.\ ?\d )
      (?! (?<= ^ [^\S\n]{0,8} \d{1,2} ) \. )
      (?P<stop> [.!?…] ) (?: ["'”’)\]] | \ '' | \[ [^\[\]\n]{1,30} \] ){0,4} (?=\s)
    | (?<=\S) (?= [^\S\n]*+ \n [^\S\n]*+ (?: \n | BLOCK ) )
    | ^ [^\S\n]{0,3} (?: \#{1,6} [^\S\n] .*+ | RULE )
    """.replace("BLOCK", _BLOCK).replace("RULE", _RULE),
    regex.VERBOSE | regex.MULTILINE,
)
_LOWER_CASE_NEXT = regex.compile(r"\s*+[\p{Ll},;)]")
_CONTENT = regex.compile(r"\S(?:.*\S)?", regex.DOTALL)


def word_spans(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    """Split into words and punctuation marks; `3.5`, `$41,500` and `doesn't` stay whole."""
    return [match.span() for match in _WORD.finditer(text, start, end)]


def split_words(text: str) -> list[str]:
    return [text[start:end] for start, end in word_spans(text)]


def sentence_spans(text: str) -> list[Span]:
    """Split into sentences, without the white space between them.

    A blank line or a Markdown block ends one too, and a plain line break does not.
    """
    cased = not text.islower()
    ends = [
        match.end()
        for match in _SENTENCE_END.finditer(text)
        if not (cased and match["stop"] and _LOWER_CASE_NEXT.match(text, match.end()))
    ]
    pieces = map(_CONTENT.search, [text] * (len(ends) + 1), [0, *ends], [*ends, len(text)])
    return [piece.span() for piece in pieces if piece]


def overlapping(spans: Sequence[Span], target: Span) -> range:
    """The indices of those of the ordered `spans` that share a character with `target`."""
    first = bisect_right(spans, target[0], key=itemgetter(1))
    return range(first, bisect_left(spans, target[1], key=itemgetter(0)))


def widen(spans: Sequence[Span], target: Span) -> Span:
    """Grow `target` to the edges of the `spans` that it touches."""
    touched = overlapping(spans, target)
    return (spans[touched[0]][0], spans[touched[-1]][1]) if touched else target
