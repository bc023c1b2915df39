"""Running an extractor over labelled data, and scoring what it gives."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from tqdm.auto import tqdm

from ..assertions import Assertion
from ..data.corpora.webassertions import AnnotatedItem
from ..data.rows import Row
from ..extractor import Extractor
from .metrics import AnswerF1, FactF1, TupleBleu


def predict(
    extractor: Extractor, items: Sequence[Row | AnnotatedItem], **options: Any
) -> list[Assertion | None]:
    """Each item's best fact, with the threshold at 0."""
    results = extractor.stream(((i.question, i.passage) for i in items), threshold=0, **options)
    progress = tqdm(results, desc="scoring", total=len(items), leave=False, disable=None)
    return [found[0] if found else None for found in progress]


def score_rows(extractor: Extractor, rows: Sequence[Row], **options: Any) -> dict[str, float]:
    """BLEU on the rows with a tuple, and answer F1 on those with a short answer.

    `answered` and `declined` are the percentages of answerable and of unanswerable rows that the
    checkpoint's threshold gets right.
    """
    config = extractor.model.config
    pairs = list(zip(rows, predict(extractor, rows, **options), strict=True))
    scores: dict[str, float] = {"rows": len(rows)}
    if with_tuple := [(row, fact) for row, fact in pairs if row.fields]:
        scores |= TupleBleu().compute(
            predictions=[_fields(fact) for _, fact in with_tuple],
            references=[list(row.fields or ()) for row, _ in with_tuple],
        )
    if config.copies and (with_answer := [(row, fact) for row, fact in pairs if row.answer]):
        scores |= AnswerF1().compute(
            predictions=[str(fact.answer) if fact else "" for _, fact in with_answer],
            references=[[row.answer_text, *row.other_answers] for row, _ in with_answer],
        )
    for name, answerable in (("answered", True), ("declined", False)):
        facts = [fact for row, fact in pairs if row.answerable == answerable]
        if facts:
            given = (fact is not None and fact.score >= config.threshold for fact in facts)
            scores[name] = 100 * fmean(answered == answerable for answered in given)
    return scores


def score_annotated(
    extractor: Extractor, items: Sequence[AnnotatedItem], **options: Any
) -> dict[str, float]:
    return {"rows": len(items)} | FactF1().compute(
        predictions=[_fields(fact) for fact in predict(extractor, items, **options)],
        references=[item.wordings for item in items],
    )


def _fields(fact: Assertion | None) -> list[str]:
    return list(fact.fields) if fact else [""]
