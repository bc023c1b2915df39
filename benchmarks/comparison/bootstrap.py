"""`TupleBleu`'s scores on resamples of the test rows."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from sacrebleu.metrics import BLEU

from tag_and_correct.data.rows import Row
from tag_and_correct.evaluation.metrics import BLEU_PARTS, bleu

RESAMPLES = 1000


def resampled_bleu(
    predictions: Sequence[Sequence[str]], rows: Sequence[Row]
) -> dict[str, np.ndarray]:
    """Each column's score on every resample, which are the same for all systems.

    Passages are drawn, not rows, as the questions on one passage often share a tuple. BLEU is a
    function of summed counts, so each passage is counted once instead of once a resample.
    """
    by_passage = defaultdict(list)
    for prediction, row in zip(predictions, rows, strict=True):
        by_passage[row.passage].append((prediction, row.fields))
    count = len(by_passage)
    draws = np.random.default_rng(0).multinomial(count, [1 / count] * count, RESAMPLES)
    scores = {}
    for name in BLEU_PARTS:
        each = (bleu(name, *zip(*pairs, strict=True)) for pairs in by_passage.values())
        counts = [[own.sys_len, own.ref_len, *own.counts, *own.totals] for own in each]
        scores[name] = np.array([_from_counts(*sums) for sums in (draws @ counts).tolist()])
    return scores


def interval(scores: np.ndarray) -> np.ndarray:
    """The middle 95%."""
    return np.percentile(scores, [2.5, 97.5])


def _from_counts(said: int, meant: int, *ngrams: int) -> float:
    order = len(ngrams) // 2
    matched, total = list(ngrams[:order]), list(ngrams[order:])
    return BLEU.compute_bleu(matched, total, said, meant, "exp", max_ngram_order=order).score
