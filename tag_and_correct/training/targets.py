"""From a row to the inputs and labels of one training example, and from examples to a batch."""

from collections.abc import Sequence
from random import Random
from typing import Any

from torch import Tensor

from ..data.alignment import bio_tags, limited, locate_fields
from ..data.rows import UNSURE, Row
from ..model import TagAndCorrectProcessor
from ..model.configuration import END, FIRST_GLUE, IGNORED, SPLIT
from ..model.processing import Window, pad
from ..model.text import Span, overlapping
from .teacher import TeacherInputs

Example = dict[str, Any]
_LABELS = {
    "labels",
    "tag_labels",
    "answer_positions",
    "answerable",
    "sentence_labels",
    "referent_positions",
}


class Targets:
    def __init__(
        self, processor: TagAndCorrectProcessor, teacher: TeacherInputs | None = None
    ) -> None:
        self.teacher = teacher
        self.processor = processor
        self.config = processor.config
        self.glue = {word: FIRST_GLUE + n for n, word in enumerate(self.config.glue_words)}

    def encode(self, row: Row, rng: Random) -> Example | None:
        """The window that holds the fact, with its labels. None if the passage has no token."""
        windows = list(self.processor.windows(row.question, row.passage, row.question_words))
        if not windows:
            return None
        fields = limited(row.fields or (), self.config.max_arguments)
        located = locate_fields(fields, row.passage, row.answer, self.glue)
        focus = [word for field in located for word in field if not isinstance(word, str)]
        focus += [row.answer] if row.answer else []
        rng.shuffle(windows)
        window = max(windows, key=lambda w: sum(_holds(w.span, span) for span in focus))
        example: Example = {"window": window, "labels": [IGNORED], "tag_labels": [IGNORED]}
        if fields:
            steps = [self._steps(field, window) for field in located]
            example["tag_labels"] = self._tags(steps, window)
            example["labels"] = self._outputs(fields, steps)
        if self.config.copies:
            example |= self._answer_labels(row, window, focus)
        return example

    def collate(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        batch = self.processor.batch([example["window"] for example in examples])
        length = batch["input_ids"].shape[1]
        for name in examples[0].keys() & _LABELS:
            rows = [example[name] for example in examples]
            batch[name] = pad(rows, IGNORED, length if name == "tag_labels" else 0)
        if "answerable" in batch:
            batch["answerable"] = batch["answerable"].flatten()
        return batch | (self.teacher.collate(examples, length) if self.teacher else {})

    def _steps(self, field: list[Span | str], window: Window) -> list[int]:
        """Copy-or-glue outputs. A word that is neither in the window nor glue is left out."""
        steps: list[int] = []
        for word in field:
            if not isinstance(word, str):
                copies = (self.config.first_copy + at for at in window.positions(word))
                steps += [copy for copy in copies if copy not in steps]
            elif self.config.copies and word.lower() in self.glue:
                steps.append(self.glue[word.lower()])
        return steps

    def _tags(self, steps: list[list[int]], window: Window) -> list[int]:
        first = self.config.first_copy + window.first
        tokens = [{step - first for step in field if step >= first} for field in steps]
        tags = bio_tags(tokens, len(window.offsets))
        if not self.config.semantic_tags:
            tags = [tag and (tag - 1) % 2 + 1 for tag in tags]
        return [IGNORED] * window.first + tags

    def _outputs(self, fields: list[str], steps: list[list[int]]) -> list[int]:
        if not self.config.copies:
            steps = self.processor.tokenizer(fields, add_special_tokens=False)["input_ids"]
        if not (steps[0] and steps[1]):
            return [IGNORED]
        return [*[step for field in steps if field for step in (SPLIT, *field)][1:], END]

    def _answer_labels(self, row: Row, window: Window, focus: list[Span]) -> Example:
        answer = window.positions(row.answer) if row.answer else ()
        unknown = row.answerable and not any(map(window.positions, focus))
        referent: Sequence[int] = [IGNORED]
        if row.referent and self.config.finds_referents:
            seen = row.referent != UNSURE and _holds(window.span, row.referent)
            referent = seen and window.positions(row.referent) or [0]
            focus = [*focus, row.referent] if seen else focus
        needed = {
            window.sentence_ids[token]
            for span in focus
            for token in overlapping(window.offsets, span)
        }
        return {
            "answer_positions": [answer[0], answer[-1]] if answer else [IGNORED, IGNORED],
            "answerable": [IGNORED if unknown else int(row.answerable)],
            "referent_positions": [referent[0], referent[-1]],
            "sentence_labels": [
                IGNORED if unknown else int(number in needed)
                for number in range(window.sentence_ids[-1] + 1)
            ],
        }


def _holds(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]
