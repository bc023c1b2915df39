"""Variations of a row, so that neither its form nor its length gives the label away."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from random import Random

import regex

from ..data.question_words import keyword_form
from ..data.rows import UNSURE, Row
from ..model.text import Span, overlapping, sentence_spans, split_words

_CROPPED, _BURIED = 0.1, 0.12
_KEYWORDS_ONLY, _WEB_STYLE, _MARKUP = 0.07, 0.15, 0.04
_TRIES = 4

_sentences_of = lru_cache(maxsize=1024)(sentence_spans)


class Contexts:
    """Gives a question other passages, drawn from the same rows."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._passages = list(dict.fromkeys(row.passage for row in rows))
        self._by_article: dict[str, list[str]] = defaultdict(list)
        for article, passage in dict.fromkeys((row.article, row.passage) for row in rows):
            self._by_article[article].append(passage)

    def vary(self, row: Row, rng: Random, unanswerable_rate: float) -> Row:
        """Perhaps take the answer away; then perhaps shorten the passage, or bury it in others."""
        if row.fields and not row.answer:
            return row
        answer = row.answer_text
        if answer and rng.random() < unanswerable_rate:
            row = self._unanswerable(row, rng) or row
        draw = rng.random()
        if draw < _CROPPED:
            return cropped(row, rng)
        if draw < _CROPPED + _BURIED:
            pool = rng.choice([self._passages, self._by_article[row.article]])
            before, after = (_lacking(answer, pool, row, rng, rng.randint(0, 2)) for _ in range(2))
            shift = sum(len(passage) + 1 for passage in before)
            return _moved(row, " ".join([*before, row.passage, *after]), shift)
        return row

    def other_paragraph(self, row: Row, rng: Random, *, same_article: bool = True) -> Row | None:
        """The question with a passage that lacks its answer."""
        pool = self._by_article[row.article] if same_article else self._passages
        others = _lacking(row.answer_text, pool, row, rng, 1)
        return _without_answer(row, others[0]) if others else None

    def _unanswerable(self, row: Row, rng: Random) -> Row | None:
        draw = rng.random()
        if draw < 0.4:
            return _without_answer_sentence(row)
        same = self.other_paragraph(row, rng) if draw < 0.88 else None
        return same or self.other_paragraph(row, rng, same_article=False)


def restyle(row: Row, rng: Random) -> Row:
    """Write the question as a sentence, a search query or keywords; the passage as on the web."""
    question = row.question.strip().rstrip("? ") or row.question
    words = row.question_words
    if rng.random() < _KEYWORDS_ONLY and (keywords := keyword_form(words)):
        question, words = " ".join(word.text for word in keywords), keywords
    question = question.lower() if rng.random() < 0.5 else question[0].upper() + question[1:]
    row = replace(row, question=question + rng.choice(["", "?"]), question_words=words)
    if rng.random() < _MARKUP:
        return _with_markup(row, rng)
    return _web_style(row) if rng.random() < _WEB_STYLE else row


def _with_markup(row: Row, rng: Random) -> Row:
    """Write one word as a tag, for technical texts have answers like `<br>` and the corpora none.

    It is the answer if that is one word, and otherwise any word, so a tag gives nothing away.
    """
    words = regex.findall(r"(?<!\S)[A-Za-z]{3,}(?!\S)", row.passage)
    word = row.answer_text if row.answer_text.isalpha() else rng.choice(words or [""])
    tag = rng.choice([f"<{word}>", f"</{word}>", f"[{word.upper()}]"])

    def marked(text: str) -> str:
        return regex.sub(rf"(?<![\w-]){word}(?![\w-])", tag, text)

    return _rewritten(row, marked) if word else row


def _web_style(row: Row) -> Row:
    """Lower case, with a space around every mark, as WebAssertions has it."""
    return _rewritten(row, lambda text: " ".join(split_words(text)).lower())


def _rewritten(row: Row, rewrite: Callable[[str], str]) -> Row:
    """Rewrite passage, answer and tuple alike, unless that loses a span's place."""
    passage, spans = rewrite(row.passage), {}
    for name, span in {"answer": row.answer, "referent": row.referent}.items():
        if span:
            text, end = rewrite(row.passage[slice(*span)]), len(rewrite(row.passage[: span[1]]))
            if not passage.startswith(text, end - len(text)):
                return row
            spans[name] = (end - len(text), end)
    fields = row.fields and tuple(map(rewrite, row.fields))
    return replace(row, passage=passage, fields=fields, **spans)  # type: ignore[arg-type]


def _lacking(answer: str, pool: Sequence[str], row: Row, rng: Random, count: int) -> list[str]:
    found: list[str] = []
    for _ in range(_TRIES * count if pool else 0):
        passage = rng.choice(pool)
        if passage != row.passage and not (answer and answer.lower() in passage.lower()):
            found.append(passage)
            if len(found) == count:
                break
    return found


def _without_answer(row: Row, passage: str) -> Row:
    return replace(row, passage=passage, answer=None, other_answers=(), fields=None, referent=None)


def _moved(row: Row, passage: str, shift: int) -> Row:
    answer = row.answer and (row.answer[0] + shift, row.answer[1] + shift)
    referent = row.referent
    if referent and referent != UNSURE:
        referent = (referent[0] + shift, referent[1] + shift) if referent[0] >= -shift else UNSURE
    return replace(row, passage=passage, answer=answer, referent=referent)


def _answer_sentences(row: Row) -> tuple[list[Span], range]:
    sentences = _sentences_of(row.passage)
    return sentences, overlapping(sentences, row.answer) if row.answer else range(0)


def _without_answer_sentence(row: Row) -> Row | None:
    sentences, held = _answer_sentences(row)
    rest = " ".join(row.passage[slice(*s)] for n, s in enumerate(sentences) if n not in held)
    return (
        _without_answer(row, rest) if rest and row.answer_text.lower() not in rest.lower() else None
    )


def cropped(row: Row, rng: Random) -> Row:
    """The answer's sentences, and perhaps one more on either side."""
    sentences, held = _answer_sentences(row)
    if not sentences:
        return row
    held = held or range(chosen := rng.randrange(len(sentences)), chosen + 1)
    start = sentences[max(held[0] - rng.randint(0, 1), 0)][0]
    end = sentences[min(held[-1] + rng.randint(0, 1), len(sentences) - 1)][1]
    return _moved(row, row.passage[start:end], -start)
