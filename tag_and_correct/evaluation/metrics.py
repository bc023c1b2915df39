"""The three scores, as local `evaluate` metrics that need no network. All are in percent."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

import evaluate
from datasets import Features, List, Value
from sacrebleu.metrics import BLEU
from sacrebleu.metrics.bleu import BLEUScore

from ..model.configuration import SPLIT_TOKEN
from ..model.text import split_words

_TEXT = Value("string")
_TUPLE = List(_TEXT)
_ARTICLES = ("a", "an", "the")
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
# The fields and the n-gram order behind each BLEU score.
BLEU_PARTS = {
    "bleu": (slice(None), 4),
    "subject_bleu1": (slice(0, 1), 1),
    "predicate_bleu1": (slice(1, 2), 1),
    "arguments_bleu1": (slice(2, None), 1),
}
Tuples = Sequence[Sequence[str]]


class _LocalMetric(evaluate.Metric):
    columns: tuple[object, object]

    def __init__(self) -> None:
        super().__init__(keep_in_memory=True)

    def _info(self) -> evaluate.MetricInfo:
        features = Features(zip(("predictions", "references"), self.columns, strict=True))
        return evaluate.MetricInfo(description=self.__doc__, citation="", features=features)


class TupleBleu(_LocalMetric):
    """BLEU-4 on the tuple joined with `<split>`, and BLEU-1 on each part, in lower case.

    A prediction and a reference are each a list of subject, predicate and arguments.
    """

    columns = (_TUPLE, _TUPLE)

    def _compute(
        self, predictions: list[list[str]], references: list[list[str]]
    ) -> dict[str, float]:
        return {name: bleu(name, predictions, references).score for name in BLEU_PARTS}


class AnswerF1(_LocalMetric):
    """SQuAD's word F1 and exact match of a short answer, against the best of its references."""

    columns = (_TEXT, List(_TEXT))

    def _compute(self, predictions: list[str], references: list[list[str]]) -> dict[str, float]:
        f1, exact = [], []
        for prediction, answers in zip(predictions, references, strict=True):
            said, meant = answer_words(prediction), [answer_words(text) for text in answers]
            f1.append(max(word_f1(said, words) for words in meant))
            exact.append(said in meant)
        return {"answer_f1": 100 * fmean(f1), "answer_exact": 100 * fmean(exact)}


class FactF1(_LocalMetric):
    """Word F1 of a tuple against the best of people's wordings, subject and remainder apart.

    A wording is [subject, predicate, object]. Its `[optional]` words count only where predicted.
    """

    columns = (_TUPLE, List(_TUPLE))

    def _compute(
        self, predictions: list[list[str]], references: list[list[list[str]]]
    ) -> dict[str, float]:
        best = (
            max(_fact_f1(prediction, wording) for wording in wordings)
            for prediction, wordings in zip(predictions, references, strict=True)
        )
        return {"fact_f1": 100 * fmean(best)}


def bleu(name: str, predictions: Tuples, references: Tuples) -> BLEUScore:
    """One of `BLEU_PARTS`, with the counts that it comes from."""
    part, order = BLEU_PARTS[name]
    said, meant = ([_joined(own[part]) for own in side] for side in (predictions, references))
    scorer = BLEU(tokenize="none", lowercase=True, force=True, max_ngram_order=order)
    return scorer.corpus_score(said, [meant])


def _joined(fields: Sequence[str]) -> str:
    return f" {SPLIT_TOKEN} ".join(" ".join(split_words(field)) for field in fields)


def _f1(shared: int, said: int, meant: int) -> float:
    return 2 * shared / (said + meant) if shared else 0.0


def word_f1(said: Sequence[str], meant: Sequence[str]) -> float:
    return _f1((Counter(said) & Counter(meant)).total(), len(said), len(meant))


def answer_words(text: str) -> list[str]:
    return re.sub(r"\b(a|an|the)\b", " ", text.lower().translate(_NO_PUNCTUATION)).split()


def _fact_words(text: str) -> Counter[str]:
    return Counter(word for word in re.findall(r"\w+", text.lower()) if word not in _ARTICLES)


def _fact_f1(prediction: Sequence[str], wording: Sequence[str]) -> float:
    shared = said = meant = 0
    for part in (slice(0, 1), slice(1, None)):
        words, gold = _fact_words(" ".join(prediction[part])), " ".join(wording[part])
        required = _fact_words(re.sub(r"\[.*?\]", " ", gold))
        matched = words & _fact_words(gold)
        shared += matched.total()
        said += words.total()
        meant += (required | matched).total()
    return _f1(shared, said, meant)
