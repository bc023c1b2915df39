"""The best facts for one question, across its windows and passages."""

import regex

from ..assertions import Assertion

_FILLER = frozenset("a an the in on at of to by from about around".split())


class Ranking:
    """Holds only the best `size` different facts, so that a long passage takes no more memory."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.best: list[Assertion] = []

    def has_room_for(self, score: float) -> bool:
        return len(self.best) < self.size or rounded(score) >= rounded(self.best[-1].score)

    def add(self, fact: Assertion) -> None:
        """Overlapping windows and other passages give the same fact, often in other words."""
        twins = [other for other in self.best if _same_fact(fact, other)]
        if all(_rank(fact) < _rank(twin) for twin in twins):
            others = [other for other in self.best if other not in twins]
            self.best = sorted([*others, fact], key=_rank)[: self.size]


def rounded(score: float) -> float:
    """Keeps float noise from choosing between equal passages."""
    return round(score, 5)


def _rank(fact: Assertion) -> tuple[float, int, int]:
    return -rounded(fact.score), fact.passage, fact.evidence.spans[0][0]


def _same_fact(one: Assertion, other: Assertion) -> bool:
    if str(one).casefold() == str(other).casefold():
        return True
    if one.answer is None or other.answer is None:
        return False
    same_sentence = one.passage == other.passage and one.evidence == other.evidence
    return same_sentence or _gist(one.answer.text) == _gist(other.answer.text)


def _gist(answer: str) -> set[str]:
    return set(regex.findall(r"\w+", answer.casefold())) - _FILLER or {answer}
