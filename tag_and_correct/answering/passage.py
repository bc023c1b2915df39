"""A passage, and cutting phrases from it."""

from collections.abc import Iterable
from functools import cached_property

from ..assertions import Phrase
from ..model.text import Span, overlapping, sentence_spans, word_spans

_PAIRS = {"(": ")", "[": "]", "“": "”", '"': '"'}


class Passage:
    """A passage with its words and sentences, which are found when first needed."""

    def __init__(self, text: str, index: int) -> None:
        self.text = text
        self.index = index

    @cached_property
    def words(self) -> list[Span]:
        return word_spans(self.text)

    @cached_property
    def sentences(self) -> list[Span]:
        return sentence_spans(self.text)

    def word_at(self, index: int) -> str:
        inside = 0 <= index < len(self.words)
        return self.text[slice(*self.words[index])].lower().replace("’", "'") if inside else ""

    def quote(self, span: Span) -> Phrase:
        return Phrase(self.text[slice(*span)], (span,))

    def with_closers(self, span: Span) -> Span:
        """Whole words, and a bracket or quote just outside them whose partner is among them."""
        inside = overlapping(self.words, span)
        if not inside:
            return span
        first, last, words = inside[0], inside[-1], list(map(self.word_at, inside))
        for opener, closer in _PAIRS.items():
            opened, closed = words.count(opener), words.count(closer)
            odd_quote = opener == closer and opened % 2
            if (opened > closed or odd_quote) and self.word_at(last + 1) == closer:
                last += 1
            elif (opened < closed or odd_quote) and self.word_at(first - 1) == opener:
                first -= 1
        return self.words[first][0], self.words[last][1]

    def phrase(self, words: Iterable[int | str]) -> Phrase:
        """Join passage words, given by index, and added ones. Neighbours share a span."""
        parts: list[Span | str] = []
        for word in words:
            if isinstance(word, str):
                parts.append(word)
                continue
            start, end = self.words[word]
            last = parts[-1] if parts else ""
            if isinstance(last, tuple) and start == last[1] + self.text.startswith(" ", last[1]):
                parts[-1] = (last[0], end)
            else:
                parts.append((start, end))
        texts = [part if isinstance(part, str) else self.text[slice(*part)] for part in parts]
        return Phrase(" ".join(texts), tuple(part for part in parts if not isinstance(part, str)))
