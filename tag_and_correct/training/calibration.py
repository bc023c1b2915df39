"""Calibrating a trained model's score, and choosing its threshold."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import torch
from torch import Tensor
from torch.nn import functional

from ..answering.ranking import Ranking
from ..answering.reading import Candidate
from ..answering.rounds import Rounds
from ..answering.tasks import tasks_for
from ..data.rows import Row
from ..evaluation.metrics import answer_words, word_f1
from ..extractor import Extractor
from ..model.heads import calibrated
from .variation import Contexts

logger = logging.getLogger(__name__)

_MOST_QUESTIONS, _FEWEST_FOR_THRESHOLD = 3000, 30
_CROWDED_SHARE, _CROWD = 0.1, 10


@dataclass(frozen=True)
class Trial:
    """A question with some passages, of which the row's own may be one."""

    row: Row
    passages: tuple[str, ...]

    @property
    def answerable(self) -> bool:
        return self.row.answerable and self.row.passage in self.passages


def with_other_paragraphs(rows: Sequence[Row], seed: int = 0) -> list[Trial]:
    """Each question whose article has a paragraph without its answer, with and without that."""
    contexts, rng = Contexts(rows), Random(seed)
    pairs = ((row, contexts.other_paragraph(row, rng)) for row in rows if row.answerable)
    return [Trial(row, (own.passage,)) for row, other in pairs if other for own in (row, other)]


def calibrate(extractor: Extractor, rows: Sequence[Row]) -> None:
    """Set the config's calibration and threshold from held-out rows."""
    config, rng = extractor.model.config, Random(0)
    rows = rng.sample(rows, min(len(rows), _MOST_QUESTIONS))
    paired = with_other_paragraphs(rows)
    asked = {trial.row for trial in paired}
    alone = [Trial(row, (row.passage,)) for row in rows if row not in asked]
    trials = [*paired, *alone, *_crowded(rows, rng)]
    if not trials:
        return
    features, right = _outcomes(extractor, trials)
    weights = _fitted(torch.tensor(config.calibration), features, right)
    config.calibration = [round(weight, 4) for weight in weights.tolist()]
    if len(paired) >= 2 * _FEWEST_FOR_THRESHOLD:
        # Half are answerable, so as many are rightly answered as declined at the median.
        scores = calibrated(weights, *features[:, : len(paired)])
        low, high = scores.sort().values[len(paired) // 2 - 1 :][:2].tolist()
        # Few rows leave a wide gap there, and say nothing against a threshold that lies in it.
        config.threshold = round(min(max(config.threshold, low), high), 2)
    logger.info("calibrated on %d questions; the threshold is %s", len(rows), config.threshold)


def _crowded(rows: Sequence[Row], rng: Random) -> list[Trial]:
    """Questions asked of many passages, half of them with their own among those."""
    contexts, trials = Contexts(rows), []
    for number, row in enumerate(rows[: int(len(rows) * _CROWDED_SHARE)]):
        others = (contexts.other_paragraph(row, rng, same_article=n < 2) for n in range(_CROWD))
        passages = [other.passage for other in others if other] + [row.passage] * (number % 2)
        trials += [Trial(row, tuple(passages))] if passages else []
    return trials


def _outcomes(extractor: Extractor, trials: Sequence[Trial]) -> tuple[Tensor, Tensor]:
    """For each trial's best answer, the three inputs of `calibrated`, and whether it is right."""
    keys = [Ranking(1) for _ in trials]
    pairs = [(trial.row.question, list(trial.passages)) for trial in trials]
    tasks = tasks_for(extractor.processor, pairs, keys, keywords=extractor.keywords)
    trial_of = dict(zip(keys, trials, strict=True))
    best = dict.fromkeys(keys, (0.0, -30.0, 0.0, 1.0, 0.0))
    for candidate in Rounds(extractor.model, extractor.processor).candidates(tasks):
        task = candidate.task
        assert candidate.heads
        right = _is_right(candidate, trial_of[task.found])
        best[task.found] = max(
            best[task.found], (candidate.score, *candidate.heads, task.rivals, right)
        )
    columns = torch.tensor(list(best.values())).T
    return columns[1:4], columns[4]


def _is_right(candidate: Candidate, trial: Trial) -> bool:
    """One label is all there is, so an answer that holds it, or lies within it, counts too."""
    row, text = trial.row, candidate.task.passage.text
    assert candidate.answer
    answer = text[slice(*candidate.window.characters(*candidate.answer))]
    if not trial.answerable or text != row.passage:
        return False
    said, meant = answer_words(answer), answer_words(row.answer_text or " ".join(row.fields or ()))
    nested = set(said) <= set(meant) or set(meant) <= set(said)
    return word_f1(said, meant) >= 0.5 or bool(said) and nested


def _fitted(start: Tensor, features: Tensor, right: Tensor) -> Tensor:
    """Maximum likelihood, held near the weights so far where the rows are few."""
    weights = start.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        scores = calibrated(weights, *features).clamp(1e-6, 1 - 1e-6)
        total = functional.binary_cross_entropy(scores, right, reduction="sum")
        total = total + (weights - start).square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    return weights.detach()
