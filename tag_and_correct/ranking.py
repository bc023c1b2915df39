"""The best facts for one question, across its windows and passages."""

from .assertions import Assertion


class Ranking:
    """Holds only the best `size` different facts, so that a long passage takes no more memory."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.best: list[Assertion] = []

    def add(self, fact: Assertion) -> None:
        """Overlapping windows and repeated passages give the same fact more than once."""
        twins = [other for other in self.best if _same_fact(fact, other)]
        if all(_rank(fact) < _rank(twin) for twin in twins):
            others = [other for other in self.best if other not in twins]
            self.best = sorted([*others, fact], key=_rank)[: self.size]


def _rank(fact: Assertion) -> tuple[float, int, int]:
    # Rounding keeps float noise from choosing between equal passages.
    return -round(fact.score, 5), fact.passage, fact.evidence.spans[0][0]


def _same_fact(one: Assertion, other: Assertion) -> bool:
    same_place = one.passage == other.passage and one.answer and one.answer == other.answer
    return bool(same_place) or str(one).casefold() == str(other).casefold()
