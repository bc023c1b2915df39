"""From a row to the inputs and labels of one training example, and from examples to a batch."""

from bisect import bisect_right
from collections.abc import Sequence
from random import Random
from typing import Any

import torch
from torch import Tensor

from ..data.alignment import align, bio_tags, placed
from ..data.rows import Row
from ..model import TagAndCorrectProcessor
from ..model.configuration import END, FIRST_GLUE, IGNORED, SPLIT
from ..model.processing import Window, pad, sentence_starts
from ..model.text import Span, overlapping, sentence_spans, split_words, widen, word_spans

Example = dict[str, Any]
Located = list[list[Span | str]]
"""Each field's words: their characters in the passage, or the word itself if it is not there."""


class Targets:
    def __init__(self, processor: TagAndCorrectProcessor) -> None:
        self.processor = processor
        self.config = processor.config
        self.glue = {word: FIRST_GLUE + n for n, word in enumerate(self.config.glue_words)}

    def encode(self, row: Row, rng: Random) -> Example | None:
        """The window that holds the fact, with its labels. None if the passage has no token."""
        windows = list(self.processor.windows(row.question, row.passage))
        if not windows:
            return None
        fields = self._limited(row.fields or ())
        located = self._locate(fields, row)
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
        for name in examples[0].keys() - {"window"}:
            batch[name] = pad([example[name] for example in examples], IGNORED)
        for name in batch.keys() & {"tag_labels", "sentence_ids"}:
            missing = batch["input_ids"].shape[1] - batch[name].shape[1]
            batch[name] = torch.nn.functional.pad(batch[name], (0, missing), value=IGNORED)
        if "answerable" in batch:
            batch["answerable"] = batch["answerable"].flatten()
        return batch

    def _limited(self, fields: Sequence[str]) -> list[str]:
        """Arguments past the last that has a tag are joined to it."""
        last = self.config.max_arguments + 1
        return [*fields[:last], " ".join(fields[last:])] if len(fields) > last else list(fields)

    def _locate(self, fields: list[str], row: Row) -> Located:
        if not fields:
            return []
        field_words = [split_words(field) for field in fields]
        needed = {word.casefold() for field in field_words for word in field} - self.glue.keys()
        # The answer's sentence is searched first, as its words may also stand elsewhere.
        scopes = [widen(sentence_spans(row.passage), row.answer)] if row.answer else []
        for scope in [*scopes, (0, len(row.passage))]:
            spans = word_spans(row.passage, *scope)
            words = [row.passage[start:end] for start, end in spans]
            if needed <= {word.casefold() for word in words}:
                break
        anchor = overlapping(spans, row.answer) if row.answer else ()
        alignment = align(field_words, words, glue=self.glue, anchor=anchor)
        return placed(field_words, alignment, spans)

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
        return [IGNORED] * window.first + bio_tags(tokens, len(window.offsets))

    def _outputs(self, fields: list[str], steps: list[list[int]]) -> list[int]:
        if not self.config.copies:
            steps = self.processor.tokenizer(fields, add_special_tokens=False)["input_ids"]
        if not (steps[0] and steps[1]):
            return [IGNORED]
        return [*[step for field in steps if field for step in (SPLIT, *field)][1:], END]

    def _answer_labels(self, row: Row, window: Window, focus: list[Span]) -> Example:
        answer = window.positions(row.answer) if row.answer else ()
        starts = sentence_starts(row.passage, window.offsets)
        sentence_ids = [bisect_right(starts, token) for token in range(len(window.offsets))]
        needed = {sentence_ids[t] for span in focus for t in overlapping(window.offsets, span)}
        unknown = row.answerable and not needed
        return {
            "answer_positions": [answer[0], answer[-1]] if answer else [IGNORED, IGNORED],
            "answerable": [IGNORED if unknown else int(row.answerable)],
            "sentence_ids": [IGNORED] * window.first + sentence_ids,
            "sentence_labels": [
                IGNORED if unknown else int(number in needed) for number in range(len(starts) + 1)
            ],
        }


def _holds(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]
