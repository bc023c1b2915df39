"""The training set: rows from files, cut into training and validation, and varied on demand."""

import logging
import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from random import Random
from typing import Any

from torch.utils.data import DataLoader, Dataset

from ..data.rows import Row, Skipped
from ..model import TagAndCorrectProcessor
from ..model.processing import QuestionTooLong
from .targets import Example, Targets
from .variation import Contexts, restyle

logger = logging.getLogger(__name__)


def is_validation(row: Row, fraction: float) -> bool:
    """By article, or failing that by passage, so that no passage is on both sides."""
    return zlib.crc32((row.article or row.passage).encode()) % 10_000 < fraction * 10_000


def usable_rows(
    name: str, records: Sequence[Row | Skipped], processor: TagAndCorrectProcessor
) -> list[Row]:
    """The rows that this model can learn from. The rest are counted in the log."""
    reasons = [_why_unusable(record, processor) for record in records]
    for reason, count in Counter(filter(None, reasons)).most_common():
        logger.warning("%s: %d of %d rows are not used: %s", name, count, len(records), reason)
    kept = (record for record, reason in zip(records, reasons, strict=True) if not reason)
    return [row for row in kept if isinstance(row, Row)]


def _why_unusable(record: Row | Skipped, processor: TagAndCorrectProcessor) -> str | None:
    if isinstance(record, Skipped):
        return record.reason
    if not record.fields and not processor.config.copies:
        return "they have no tuple, and this model has no answer heads"
    if not any(map(str.isalnum, record.passage)):
        return "the passage has no word"
    try:
        processor.check_question(record.question)
    except QuestionTooLong:
        return "the question is too long"
    return None


def repeated(rows: Sequence[Row], times: float, rng: Random) -> list[Row]:
    """Each row `times` times, with a fraction settled by lot."""
    return [row for row in rows for _ in range(int(times + rng.random()))]


class Examples(Dataset):
    """An example depends on its index and the seed alone, so a resumed run sees the same ones."""

    def __init__(
        self,
        rows: Sequence[Row],
        targets: Targets,
        *,
        seed: int,
        vary: bool,
        unanswerable_rate: float,
        taught: Collection[Row] = (),
    ) -> None:
        self.rows = rows
        self.targets = targets
        self._taught = set(map(id, taught))
        self.seed = seed
        self.contexts = Contexts(rows) if vary else None
        self.unanswerable_rate = unanswerable_rate if targets.config.copies else 0.0

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> Example:
        plain = self.rows[index]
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

    def lengths(self, workers: int = 0) -> list[int]:
        """In characters, which is close enough to group the examples into batches."""
        indices: Any = range(len(self))
        parts = DataLoader(indices, 4096, num_workers=workers, collate_fn=self._lengths_of)
        return [length for part in parts for length in part]

    def _lengths_of(self, indices: list[int]) -> list[int]:
        rows = (self._in_context(index)[0] for index in indices)
        return [len(row.question) + len(row.passage) for row in rows]

    def _in_context(self, index: int) -> tuple[Row, Random]:
        row, rng = self.rows[index], Random(self.seed << 32 | index)
        return self.contexts.vary(row, rng, self.unanswerable_rate) if self.contexts else row, rng
