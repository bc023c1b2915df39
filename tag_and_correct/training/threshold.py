"""Choosing the score below which a checkpoint gives no answer."""

from collections.abc import Sequence
from random import Random

import numpy as np

from ..data.rows import Row
from ..evaluation.scoring import predict
from ..extractor import Extractor
from .variation import Contexts


def with_other_paragraphs(rows: Sequence[Row], seed: int = 0) -> list[Row]:
    """Each question whose article has a paragraph without its answer, with and without that."""
    contexts, rng = Contexts(rows), Random(seed)
    pairs = ((row, contexts.other_paragraph(row, rng)) for row in rows if row.answer)
    return [version for row, other in pairs if other for version in (row, other)]


def balanced_threshold(extractor: Extractor, rows: Sequence[Row]) -> float | None:
    """The threshold at which as large a share is rightly answered as is rightly declined."""
    rows = with_other_paragraphs(rows)
    if not rows:
        return None
    scores = np.array([fact.score if fact else 0.0 for fact in predict(extractor, rows)])
    # Half the rows are answerable, so the two shares are equal where half are answered.
    return round(float(np.median(scores)), 2)
