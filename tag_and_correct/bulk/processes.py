"""Sharing the jobs among the processes of `accelerate launch` or `torchrun`.

The first process alone reads and writes, so the others need no access to the files, and standard
input works too. It deals the jobs out in rounds, and gathers each round's facts.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from torch import distributed

from ..errors import InputError
from .jobs import Job

Answer = Callable[[Iterable[Job]], Iterator[Job]]

_JOBS_EACH = 512
_CHARACTERS_EACH = 1_000_000
# The others wait while the first waits for its input, or for a reader of its output.
_PATIENCE = timedelta(days=7)


def is_helper() -> bool:
    return _launched() and int(os.environ["RANK"]) > 0


def help_with(answer: Answer) -> None:
    """Answer this process's share of each round, until the first says that there are no more."""
    with _group():
        while (share := _deal(None)) is not None:
            distributed.gather_object(list(answer(share)))


@contextmanager
def shared(answer: Answer) -> Iterator[Answer]:
    """`answer`, with the work spread over the helpers if there are any."""
    if not _launched():
        yield answer
        return
    with _group():
        no_more = [None] * distributed.get_world_size()
        try:
            yield lambda jobs: _in_rounds(answer, jobs)
        except (InputError, OSError):
            # These arise between rounds, when the helpers are listening.
            _deal(no_more)
            raise
        _deal(no_more)


def _launched() -> bool:
    return "LOCAL_RANK" in os.environ and int(os.environ.get("WORLD_SIZE", 1)) > 1


@contextmanager
def _group() -> Iterator[None]:
    # Only text travels, so Gloo serves whatever devices the models are on.
    distributed.init_process_group("gloo", timeout=_PATIENCE)
    try:
        yield
    finally:
        distributed.destroy_process_group()


def _deal(shares: list[Any] | None) -> Any:
    received = [None]
    distributed.scatter_object_list(received, shares, src=0)
    return received[0]


def _in_rounds(answer: Answer, jobs: Iterable[Job]) -> Iterator[Job]:
    jobs, size = iter(jobs), distributed.get_world_size()
    while dealt := _next_round(jobs, size):
        own = _deal([dealt[rank::size] for rank in range(size)])
        answered: list[Any] = [None] * size
        distributed.gather_object(list(answer(own)), answered)
        yield from (answered[index % size][index // size] for index in range(len(dealt)))


def _next_round(jobs: Iterator[Job], size: int) -> list[Job]:
    dealt, characters = [], 0
    for job in jobs:
        dealt.append(job)
        characters += sum(map(len, job.passages))
        is_full = len(dealt) >= _JOBS_EACH * size or characters >= _CHARACTERS_EACH * size
        if is_full and len(dealt) % size == 0:
            break
    return dealt
