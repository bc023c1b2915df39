"""Finding a tuple's words in the passage, and the semantic BIO tags that follow (section 3.4.2)."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TypeVar

from ..model.configuration import tag_id
from ..model.text import Span, overlapping, sentence_spans, split_words, widen, word_spans

Place = TypeVar("Place")
Alignment = list[list[int | None]]
"""For each word of each field, its index among the passage's words, or None."""
Located = list[list[Span | str]]
"""Each field's words: their characters in the passage, or the word itself if it is not there."""

# A broken bigram costs more than any distance, so bigrams are matched first.
_BREAK = 1e7
_BACKWARD = 5.0
_OUTSIDE = 1e3


def limited(fields: Sequence[str], max_arguments: int) -> list[str]:
    """Arguments past the last that has a tag are joined to it."""
    last = max_arguments + 1
    return [*fields[:last], " ".join(fields[last:])] if len(fields) > last else list(fields)


def locate_fields(
    fields: Sequence[str], passage: str, answer: Span | None, glue: Collection[str]
) -> Located:
    if not fields:
        return []
    field_words = [split_words(field) for field in fields]
    needed = {word.casefold() for field in field_words for word in field} - set(glue)
    # The answer's sentence is searched first, as its words may also stand elsewhere.
    scopes = [widen(sentence_spans(passage), answer)] if answer else []
    for scope in [*scopes, (0, len(passage))]:
        spans = word_spans(passage, *scope)
        words = [passage[start:end] for start, end in spans]
        if needed <= {word.casefold() for word in words}:
            break
    anchor = overlapping(spans, answer) if answer else ()
    return placed(field_words, align(field_words, words, glue=glue, anchor=anchor), spans)


def align(
    fields: Sequence[Sequence[str]],
    words: Sequence[str],
    *,
    glue: Collection[str] = (),
    anchor: Sequence[int] = (),
) -> Alignment:
    """Match the arguments, then the subject, then the predicate, each as compactly as possible.

    Among equal matches the one nearest to the `anchor` words and to earlier fields wins, and a
    predicate between subject and arguments. A `glue` word found only far from its tuple counts as
    added.
    """
    places = defaultdict(list)
    for index, word in enumerate(words):
        places[word.casefold()].append(index)
    alignment: Alignment = [[] for _ in fields]
    taken: set[int] = set()
    for number in [*range(2, len(fields)), 0, 1][: len(fields)]:
        options = [[i for i in places[w.casefold()] if i not in taken] for w in fields[number]]
        for match in _best_path(options, [*taken, *anchor], between=number == 1):
            alignment[number].append(None if match in taken else match)
            if match is not None:
                taken.add(match)
    return _without_stray_glue(alignment, words, glue)


def _best_path(options: list[list[int]], near: list[int], between: bool) -> list[int | None]:
    """One of each word's `options`, with the fewest breaks and then the least distance."""
    low, high = min(near, default=0), max(near, default=0)

    def remoteness(index: int) -> float:
        outside = between and not low < index < high
        return min((abs(index - i) for i in near), default=0) / len(options) + _OUTSIDE * outside

    def step(before: int | None, index: int) -> float:
        if before is None or index == before + 1:
            return 0.0
        return _BREAK * (1 + (index == before)) + abs(index - before) + _BACKWARD * (index < before)

    paths: dict[int | None, tuple[float, list[int]]] = {None: (0.0, [])}
    for indices in filter(None, options):
        extended: dict[int | None, tuple[float, list[int]]] = {}
        for index in indices:
            cost, path = min((c + step(last, index), p) for last, (c, p) in paths.items())
            extended[index] = (cost + remoteness(index), [*path, index])
        paths = extended
    chosen = iter(min(paths.values())[1])
    return [next(chosen) if indices else None for indices in options]


def _without_stray_glue(
    alignment: Alignment, words: Sequence[str], glue: Collection[str]
) -> Alignment:
    found = [index for field in alignment for index in field if index is not None]
    content = [index for index in found if words[index].casefold() not in glue] or found

    def belongs(index: int | None, before: int | None, after: int | None) -> bool:
        if index is None or index in content or before == index - 1 or after == index + 1:
            return True
        inside = min(content) < index < max(content) or index + 1 in found
        return inside and (after is None or index < after)

    return [
        [
            index if belongs(index, before, after) else None
            for before, index, after in zip([None, *field], field, [*field[1:], None], strict=False)
        ]
        for field in alignment
    ]


def placed(
    fields: Sequence[Sequence[str]], alignment: Alignment, places: Sequence[Place]
) -> list[list[Place | str]]:
    """Each matched word as its entry in `places`, and each added word as itself."""
    return [
        [word if index is None else places[index] for word, index in zip(*field, strict=True)]
        for field in zip(fields, alignment, strict=True)
    ]


def bio_tags(fields: Sequence[Collection[int | None]], length: int) -> list[int]:
    """A tag id for each of `length` words or tokens, given the indices of each field's own."""
    tags = [0] * length
    for number, indices in enumerate(fields):
        for index in indices:
            if index is not None:
                tags[index] = tag_id(number, inside=index - 1 in indices)
    return tags
