"""A run's rows: read from its files, checked, and cut into training and validation."""

import logging
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from ..data.corpora import read_corpus
from ..data.rows import Row, Skipped
from ..errors import InputError
from ..model import TagAndCorrectProcessor
from ..model.processing import QuestionTooLong
from .answers import copied_fields, lacks_answer
from .arguments import Recipe

logger = logging.getLogger(__name__)
_LOTS, _FEWEST_TO_SPARE_ONE = 10_000, 5


@dataclass
class Split:
    kept: dict[str, list[Row]] = field(default_factory=dict)
    """The rows to train on, by file."""
    shown: list[Row] = field(default_factory=list)
    """Those rows, as often as an epoch shows each."""
    validation: dict[str, list[Row]] = field(default_factory=dict)
    """By `set_name`."""


class Corpus:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        paths = [*recipe.train_files, *recipe.validation_files]
        self.records = {path: list(read_corpus(path)) for path in paths}
        self._fraction = recipe.validation_fraction or 0
        if recipe.model and self._fraction and not recipe.validation_files:
            # By chance, a small file could be left with nothing to score and calibrate on.
            rows = (r for records in self.records.values() for r in records if isinstance(r, Row))
            if len(lots := set(map(_lot, rows))) >= _FEWEST_TO_SPARE_ONE:
                self._fraction = max(self._fraction, (min(lots) + 0.5) / _LOTS)

    def texts(self) -> list[str]:
        """What a new tokenizer may learn from."""
        records = (record for path in self.recipe.train_files for record in self.records[path])
        rows = (r for r in records if isinstance(r, Row) and not self._is_held_out(r))
        texts = (text for row in rows for text in (row.question, row.passage, *(row.fields or ())))
        return list(dict.fromkeys(texts))

    def split(
        self,
        processor: TagAndCorrectProcessor,
        complete: Callable[[list[Row]], list[Row]],
        rng: Random,
    ) -> Split:
        """`complete` is given each file's training rows, to add the labels that they lack."""
        recipe, split = self.recipe, Split()

        def hold_out(path: str, rows: list[Row]) -> None:
            if rows:
                scored = rng.sample(rows, min(len(rows), recipe.max_validation_rows))
                split.validation.setdefault(set_name(path), []).extend(scored)

        for path, times in zip(recipe.train_files, recipe.repeats, strict=True):
            parts: tuple[list[Row], list[Row]] = [], []
            for row in usable_rows(path, self.records[path], processor):
                parts[self._is_held_out(row)].append(row)
            kept, held_out = parts
            kept = [row for row in kept if row.fields or not recipe.tuples_only]
            counts = len(kept), sum(not row.answerable for row in kept), len(held_out)
            logger.info("%s: %d rows to train on (%d unanswerable), %d held out", path, *counts)
            split.kept[path] = complete(kept)
            # A fraction of a repeat is settled by lot.
            split.shown += [r for r in split.kept[path] for _ in range(int(times + rng.random()))]
            hold_out(path, held_out)
        for path in recipe.validation_files:
            hold_out(path, usable_rows(path, self.records[path], processor))
        if not split.shown:
            cause = ": all fell to validation, so set --validation_fraction 0" * any(
                split.validation
            )
            raise InputError(f"there is no row to train on{cause}")
        return split

    def _is_held_out(self, row: Row) -> bool:
        return is_validation(row, self._fraction)


def set_name(path: str) -> str:
    return Path(path).name.partition(".")[0]


def is_validation(row: Row, fraction: float) -> bool:
    return _lot(row) < fraction * _LOTS


def _lot(row: Row) -> int:
    """By article, or failing that by passage, so that no passage is on both sides."""
    return zlib.crc32((row.article or row.passage).encode()) % _LOTS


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
    config = processor.config
    if isinstance(record, Skipped):
        return record.reason
    if not record.fields and not config.copies:
        return "they have no tuple, and this model has no answer heads"
    if not any(map(str.isalnum, record.passage)):
        return "the passage has no word"
    if config.copies and lacks_answer(record) and not copied_fields(record, config.glue_words):
        return "no word of the tuple is in the passage"
    try:
        processor.check_question(record.question)
    except QuestionTooLong:
        return "the question is too long"
    return None
