"""A row's way from a file's record to its facts."""

import json
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..assertions import Assertion
from ..errors import InputError
from ..extractor import Extractor
from ..files import Record

# Bad rows wait for the good rows before them. This many end the wait, to bound the memory.
_BAD_ROWS_AHEAD = 1000


@dataclass(frozen=True)
class Job:
    """A row to answer, or why it cannot be. Once it is answered, it has its facts."""

    id: Any
    question: str = ""
    passages: Sequence[str] = ()
    error: str | None = None
    facts: Sequence[Assertion] = ()

    @classmethod
    def from_record(cls, record: Record, extractor: Extractor) -> "Job":
        row_id = _row_id(record)
        try:
            if record.error:
                raise InputError(record.error)
            return cls(row_id, *extractor.check(record.values))
        except InputError as error:
            return cls(row_id, error=f"{record.place}: {error}")


def answer(extractor: Extractor, jobs: Iterable[Job], **options: Any) -> Iterator[Job]:
    """Each job with its facts, lazily and in order. The options are `Extractor.stream`'s."""
    jobs = iter(jobs)
    waiting: deque[Job] = deque()
    while True:
        for facts in extractor.stream(_pairs(jobs, waiting), **options):
            while waiting[0].error:
                yield waiting.popleft()
            yield replace(waiting.popleft(), passages=(), facts=facts)
        if not waiting:
            return
        yield from waiting
        waiting.clear()


def _pairs(jobs: Iterator[Job], waiting: deque[Job]) -> Iterator[tuple[str, Sequence[str]]]:
    bad = 0
    for job in jobs:
        waiting.append(job)
        if not job.error:
            yield job.question, job.passages
        elif (bad := bad + 1) == _BAD_ROWS_AHEAD:
            return


def _row_id(record: Record) -> Any:
    """The id as JSON can hold it: Parquet has dates and bytes, and pandas writes NaN for none."""
    given = record.values.get("id", "")
    try:
        usable = json.loads(json.dumps(given, default=str, allow_nan=False))
    except (ValueError, RecursionError):
        usable = ""
    return str(record.number) if usable == "" else usable
