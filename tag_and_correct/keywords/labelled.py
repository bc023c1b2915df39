"""Queries with known keywords: reading them, and scoring a selector on them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import regex
from spacy.language import Language

from ..errors import InputError
from ..files import Columns, Record, read_records, text_field
from ..model.text import Span
from .loading import check_query
from .selector import ParsedQuery
from .tree import Word, read_tree

_COLUMNS = Columns({"query": ["query", "question"], "keywords": ["keywords"]})


@dataclass(frozen=True)
class LabelledQuery:
    text: str
    keywords: tuple[Span, ...]
    unscored: tuple[Span, ...] = ()

    @classmethod
    def from_phrases(cls, text: str, phrases: Iterable[str]) -> "LabelledQuery":
        """Mark each place where a phrase stands as whole words, in any case."""
        spans = []
        for phrase in filter(None, map(str.split, phrases)):
            words = r"\s+".join(map(regex.escape, phrase))
            found = [*regex.finditer(rf"(?i)(?<!\w){words}(?!\w)", text)]
            if not found:
                raise InputError(f"the keyword {' '.join(phrase)!r} is not in the query")
            spans += [match.span() for match in found]
        return cls(text, tuple(spans))


@dataclass(frozen=True)
class Scores:
    """Percentages over words. Precision, recall and F1 are those of SELECT."""

    accuracy: float
    precision: float
    recall: float
    f1: float


def read_labelled(path: str | Path, encoding: str | None = None) -> list[LabelledQuery]:
    """Rows with a `query` and its `keywords`: a list of phrases, or phrases between commas."""
    queries = []
    for record in read_records(path, _COLUMNS, encoding=encoding):
        try:
            queries.append(_labelled(record))
        except InputError as error:
            raise InputError(f"{path}, {record.place}: {error}") from None
    if not queries:
        raise InputError(f"{path} has no labelled queries")
    return queries


def _labelled(record: Record) -> LabelledQuery:
    if record.error:
        raise InputError(record.error)
    text, phrases = check_query(text_field(record.values, "query")), record.values["keywords"]
    if not text.strip():
        raise InputError("the query is empty")
    if isinstance(phrases, str):
        phrases = regex.split(r"(?<!\d),|,(?!\d{3}\b)", phrases)  # but not inside 1,000
    if not isinstance(phrases, list) or not all(isinstance(phrase, str) for phrase in phrases):
        raise InputError("the keywords are neither text nor a list of texts")
    return LabelledQuery.from_phrases(text, phrases)


def parse_queries(nlp: Language, queries: Sequence[LabelledQuery]) -> list[ParsedQuery]:
    trees = map(read_tree, nlp.pipe(query.text for query in queries))
    return [
        ParsedQuery(words, _within(words, query.keywords), _within(words, query.unscored))
        for query, words in zip(queries, trees, strict=True)
    ]


def score(
    select: Callable[[Sequence[Word]], Collection[Word]], queries: Iterable[ParsedQuery]
) -> Scores:
    counts: Counter[tuple[bool, bool]] = Counter()
    for query in queries:
        chosen = select(query.words)
        scored = (word for word in query.words if word not in query.unscored)
        counts.update((word in chosen, word in query.keywords) for word in scored)
    right, extra, missed = counts[True, True], counts[True, False], counts[False, True]
    return Scores(
        accuracy=_percent(right + counts[False, False], counts.total()),
        precision=_percent(right, right + extra),
        recall=_percent(right, right + missed),
        f1=_percent(2 * right, 2 * right + extra + missed),
    )


def _within(words: Sequence[Word], spans: Sequence[Span]) -> set[Word]:
    return {
        word
        for word in words
        if any(
            start < word.token.idx + len(word.token) and word.token.idx < end
            for start, end in spans
        )
    }


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0
