"""The CaRB benchmark's score for open information extraction (Bhardwaj et al., 2019)."""

import string
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..files import numbered_lines

_FORMS_OF_BE = {"be", "is", "am", "are", "was", "were", "been", "being"}
_SPEECH = ("said", "told", "added", "adds", "says")
_IGNORED = str.maketrans("", "", string.punctuation + " ")


@dataclass(frozen=True)
class Extraction:
    sentence: str
    predicate: str
    arguments: Sequence[str]
    """The subject first."""
    confidence: float = 1.0


def read_extractions(path: str | Path, *, with_confidence: bool = False) -> list[Extraction]:
    """Columns: sentence, a system's confidence, predicate, subject, further arguments."""
    extractions = []
    for _, line in numbered_lines(path):
        sentence, *columns = line.strip().split("\t")
        confidence = float(columns.pop(0)) if with_confidence else 1.0
        predicate, *arguments = columns
        arguments = [argument for argument in arguments if "C: " not in argument]
        extractions.append(Extraction(sentence, predicate, arguments, confidence))
    return extractions


def carb_score(predicted: Iterable[Extraction], gold: Iterable[Extraction]) -> dict[str, float]:
    """Precision, recall and F1, in percent, at the confidence threshold with the best F1."""
    found, expected = _by_sentence(predicted), _by_sentence(gold)
    thresholds = np.unique([e.confidence for group in found.values() for e in group])
    # For each threshold: the sum of precisions, the number of predictions, the sum of recalls.
    totals = np.zeros((len(thresholds), 3))
    for sentence, references in expected.items():
        guesses = found.get(sentence, [])
        scores = np.array([[_pair_score(g, r) for g in guesses] for r in references])
        confidences = np.array([guess.confidence for guess in guesses])
        for confidence in np.unique(confidences)[::-1]:
            kept = scores[:, confidences >= confidence]
            sums = _one_to_one(kept[..., 0]), kept.shape[1], kept[..., 1].max(axis=1).sum()
            below = confidences[confidences < confidence].max(initial=-np.inf)
            totals[(thresholds > below) & (thresholds <= confidence)] += sums
    precision = totals[:, 0] / np.maximum(totals[:, 1], 1)
    recall = totals[:, 2] / sum(map(len, expected.values()))
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-12)
    best = f1.argmax()
    figures = {"precision": precision, "recall": recall, "f1": f1}
    return {name: 100 * float(values[best]) for name, values in figures.items()}


def _by_sentence(extractions: Iterable[Extraction]) -> dict[str, list[Extraction]]:
    groups = defaultdict(list)
    for extraction in extractions:
        groups[extraction.sentence.translate(_IGNORED)].append(extraction)
    return groups


def _one_to_one(precisions: np.ndarray) -> float:
    """The sum over a greedy matching of gold tuples (rows) with predictions (columns)."""
    free, total = precisions.copy(), 0.0
    for _ in range(min(free.shape)):
        row, column = np.unravel_index(free.argmax(), free.shape)
        total += free[row, column]
        free[row, :] = free[:, column] = -1
    return total


def _slots(extraction: Extraction) -> list[str]:
    subject, others = list(extraction.arguments[:1]), extraction.arguments[1:]
    return [*subject, " ".join(others)] if others else subject


def _pair_score(guess: Extraction, gold: Extraction) -> tuple[float, float]:
    orders = [_slots(guess)]
    if any(verb in gold.predicate for verb in _SPEECH):
        orders.append(orders[0][::-1])
    return max(_overlap(guess.predicate, slots, gold) for slots in orders)


def _overlap(predicate: str, slots: list[str], gold: Extraction) -> tuple[float, float]:
    said, meant = Counter(predicate.split()), Counter(gold.predicate.split())
    shared = (said & meant).total()
    shared += "be" in said - meant and not _FORMS_OF_BE.isdisjoint(meant)
    if not shared or len(slots) < len(_slots(gold)):
        return 0.0, 0.0
    for slot, gold_slot in zip(slots, _slots(gold), strict=False):
        words, gold_words = Counter(slot.split()), Counter(gold_slot.split())
        shared += (words & gold_words).total()
        said, meant = said + words, meant + gold_words
    return shared / said.total(), shared / meant.total()
