"""What the speed benchmarks share: the pairs, the long document and a clock."""

import time
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, TypeVar

from tag_and_correct.data.corpora import read_corpus
from tag_and_correct.data.rows import Row

T = TypeVar("T")


def timed(work: Callable[..., T], *arguments: Any, **options: Any) -> tuple[float, T]:
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


def shuffled_rows(corpus: str) -> list[Row]:
    rows = [row for row in read_corpus(corpus) if isinstance(row, Row)]
    return Random(0).sample(rows, len(rows))


def document(rows: Sequence[Row], words: int) -> str:
    """The first rows' passages, end to end."""
    return " ".join(" ".join(dict.fromkeys(row.passage for row in rows)).split()[:words])
