"""`TupleBleu`'s scores on resamples of the test rows."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from sacrebleu.metrics import BLEU

from tag_and_correct.data.rows import Row
from tag_and_correct.evaluation.metrics import _joined

RESAMPLES = 1000
# The fields and the n-gram order behind each of the metric's scores.
COLUMNS = {
    "bleu": (slice(None), 4),
    "subject_bleu1": (slice(0, 1), 1),
    "predicate_bleu1": (slice(1, 2), 1),
    "arguments_bleu1": (slice(2, None), 1),
}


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
    for column, (part, order) in COLUMNS.items():
        scorer = BLEU(tokenize="none", lowercase=True, force=True, max_ngram_order=order)
        counts = []
        for pairs in by_passage.values():
            said, meant = ([_joined(t[part]) for t in side] for side in zip(*pairs, strict=True))
            own = scorer.corpus_score(said, [meant])
            counts.append([own.sys_len, own.ref_len, *own.counts, *own.totals])
        scores[column] = np.array([_bleu(scorer, *sums) for sums in (draws @ counts).tolist()])
    return scores


def interval(scores: np.ndarray) -> np.ndarray:
    """The middle 95%."""
    return np.percentile(scores, [2.5, 97.5])


def _bleu(scorer: BLEU, said: int, meant: int, *ngrams: int) -> float:
    order = scorer.max_ngram_order
    matched, total = list(ngrams[:order]), list(ngrams[order:])
    return scorer.compute_bleu(
        matched, total, said, meant, scorer.smooth_method, max_ngram_order=order
    ).score
