"""The paper's 8:1:1 split, made in one pass so that it can stream."""

from collections.abc import Iterator
from hashlib import blake2b
from random import Random

from ..errors import InputError
from .rows import Row

SPLITS = ("train", "validation", "test")
_UNITS = ("passage", "article", "row")


def check_unit(unit: str) -> None:
    if unit not in _UNITS:
        raise InputError(f"split_by is one of {_UNITS} or None, not {unit!r}")


class Dealer:
    """Deals every ten new passages, articles or rows in a shuffled order: eight, one and one."""

    def __init__(self, unit: str, seed: int) -> None:
        self._unit = unit
        self._cards = _cards(Random(seed))
        self._dealt: dict[bytes, str] = {}

    def split_of(self, row: Row) -> str:
        if self._unit == "row":
            return next(self._cards)
        text = self._unit == "article" and row.article or row.passage
        # The same passage in another case or spacing would leak just as well.
        key = blake2b("".join(text.casefold().split()).encode(), digest_size=16).digest()
        if key not in self._dealt:
            self._dealt[key] = next(self._cards)
        return self._dealt[key]


def _cards(rng: Random) -> Iterator[str]:
    while True:
        yield from rng.sample(SPLITS, 10, counts=(8, 1, 1))
