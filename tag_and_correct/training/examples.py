"""The training set: rows varied on demand, in an order that a resumed run repeats."""

from collections.abc import Callable, Collection, Iterator, Sequence
from random import Random
from typing import Any

from torch import Generator, randperm
from torch.utils.data import DataLoader, Dataset, Sampler
from transformers.trainer_pt_utils import get_length_grouped_indices

from ..data.rows import Row
from ..model.processing import QuestionTooLong
from .targets import Example, Targets
from .variation import Contexts, cropped, restyle


class Examples(Dataset):
    """An example depends on its index and the seed alone, so a resumed run sees the same ones.

    Indices past the end are the same rows in later epochs, varied anew.
    """

    def __init__(
        self,
        rows: Sequence[Row],
        targets: Targets,
        *,
        seed: int,
        vary: bool,
        unanswerable_rate: float,
        tuples_only: bool = False,
        taught: Collection[Row] = (),
    ) -> None:
        self.rows = rows
        self.targets = targets
        self._taught = set(map(id, taught))
        self.seed = seed
        self.tuples_only = tuples_only
        self.contexts = Contexts(rows) if vary else None
        self.unanswerable_rate = unanswerable_rate if targets.config.copies else 0.0

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> Example:
        plain = self.rows[index % len(self)]
        row, rng = self._in_context(index)
        row = restyle(row, rng) if self.contexts else row
        try:
            example = self.targets.encode(row, rng)
        except QuestionTooLong:
            example = None
        if example is None:
            # A variation can push a question past the limit, or leave a passage without a token.
            row, example = plain, self.targets.encode(plain, rng)
            assert example is not None
        if self.targets.teacher and row.answer and id(plain) in self._taught:
            # The teacher gets the question as it was written, which is how it reads best.
            example |= self.targets.teacher.encode(plain.question, row.passage, example["window"])
        return example

    def lengths(self, indices: Any, workers: int = 0) -> list[int]:
        """In characters, which is close enough to group the examples into batches."""
        # With a generator of its own, the loader leaves the run's random numbers alone.
        parts = DataLoader(
            indices, 4096, num_workers=workers, collate_fn=self._lengths_of, generator=Generator()
        )
        return [length for part in parts for length in part]

    def _lengths_of(self, indices: list[int]) -> list[int]:
        rows = (self._in_context(index)[0] for index in indices)
        return [len(row.question) + len(row.passage) for row in rows]

    def _in_context(self, index: int) -> tuple[Row, Random]:
        row, rng = self.rows[index % len(self)], Random(self.seed << 32 | index)
        if self.tuples_only:
            # Tuples are written from the answer's sentence, so reading far from it is time lost.
            return cropped(row, rng) if row.answer else row, rng
        return self.contexts.vary(row, rng, self.unanswerable_rate) if self.contexts else row, rng


class EpochOrder(Sampler[int]):
    """Shuffles by the seed and the epoch alone. With `group_size`, like lengths go together."""

    def __init__(
        self, examples: Examples, epoch: Callable[[], int], *, group_size: int | None, workers: int
    ) -> None:
        self.examples = examples
        self.epoch = epoch
        self.group_size = group_size
        self.workers = workers

    def __len__(self) -> int:
        return len(self.examples)

    def __iter__(self) -> Iterator[int]:
        epoch = self.epoch()
        indices = range(epoch * len(self), (epoch + 1) * len(self))
        generator = Generator().manual_seed(self.examples.seed * 1_000_003 + epoch)
        if self.group_size:
            lengths = self.examples.lengths(indices, self.workers)
            order = get_length_grouped_indices(lengths, self.group_size, generator=generator)
        else:
            order = randperm(len(self), generator=generator).tolist()
        return (indices[place] for place in order)
