"""Grouping work into batches, and keeping a CPU's cores busy with them."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import islice
from threading import Barrier
from typing import Protocol, TypeVar

import torch

from ..model.processing import Window

_CPU_TOKENS_PER_BATCH, _GPU_TOKENS_PER_BATCH = 2048, 65536
_WORKERS, _BATCHES_AHEAD = 2, 32


class _HasWindow(Protocol):
    @property
    def window(self) -> Window: ...


Item = TypeVar("Item", bound=_HasWindow)
T = TypeVar("T")


def in_batches(
    work: Callable[[list[Item]], list[T]], items: Sequence[Item], device: torch.device
) -> Iterator[T]:
    """The results of `work` on batches of windows of like length, longest first."""
    threads = torch.get_num_threads()
    waiting = batches(items, lambda item: len(item.window.input_ids), device)
    while group := list(islice(waiting, _BATCHES_AHEAD)):
        shared = device.type == "cpu" and min(threads, len(group)) >= _WORKERS
        for results in _pool(threads, os.getpid()).map(work, group) if shared else map(work, group):
            yield from results


def batches(
    items: Sequence[T], length: Callable[[T], int], device: torch.device
) -> Iterator[list[T]]:
    """Items of like length together, with about the same number of tokens in each batch."""
    budget = _CPU_TOKENS_PER_BATCH if device.type == "cpu" else _GPU_TOKENS_PER_BATCH
    waiting = iter(sorted(items, key=length, reverse=True))
    for longest in waiting:
        yield [longest, *islice(waiting, max(budget // length(longest) - 1, 0))]


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Workers that share the threads out, so that one computes while the other runs Python."""
    pool, all_started = ThreadPoolExecutor(_WORKERS, "tag-and-correct"), Barrier(_WORKERS)

    def take_share(worker: int) -> None:
        # Asking first settles this thread's count, which torch would otherwise set again later.
        torch.get_num_threads()
        torch.set_num_threads((threads + worker) // _WORKERS)
        all_started.wait()

    list(pool.map(take_share, range(_WORKERS)))
    # The last count that was set is also the one that new threads start with.
    torch.set_num_threads(threads)
    return pool
