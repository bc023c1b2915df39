"""From (question, passage) strings to model inputs, in windows that the encoder can hold."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter

import numpy as np
import torch
from torch import Tensor
from transformers import PreTrainedTokenizerBase

from .configuration import TagAndCorrectConfig
from .text import Span, overlapping, sentence_spans


class QuestionTooLong(ValueError):
    pass


@dataclass(frozen=True)
class Window:
    """The pair encoding of the question and one stretch of the passage."""

    input_ids: list[int]
    token_type_ids: list[int]
    first: int
    """The position of the first passage token."""
    offsets: list[Span]
    """Each passage token's characters, in the whole passage."""

    @property
    def span(self) -> Span:
        return self.offsets[0][0], self.offsets[-1][1]

    def positions(self, span: Span) -> range:
        """The positions of the tokens that share a character with `span`."""
        tokens = overlapping(self.offsets, span)
        return range(self.first + tokens.start, self.first + tokens.stop)

    def characters(self, first: int, last: int) -> Span:
        return self.offsets[first - self.first][0], self.offsets[last - self.first][1]


class TagAndCorrectProcessor:
    def __init__(self, tokenizer: PreTrainedTokenizerBase, config: TagAndCorrectConfig) -> None:
        self.tokenizer = tokenizer
        self.config = config

    def check_question(self, question: str) -> None:
        limit = self.config.max_question_tokens
        # A token is a character at least, or a byte of one; only long questions need counting.
        if len(question.encode()) > limit:
            count = len(self.tokenizer.tokenize(question, verbose=False))
            if count > limit:
                raise QuestionTooLong(f"the question has {count} tokens; the limit is {limit}")

    def windows(self, question: str, passage: str) -> Iterator[Window]:
        """Overlapping windows that cover the passage. One that fits is the plain pair encoding."""
        self.check_question(question)
        pair = self.tokenizer(question, passage, split_special_tokens=True, verbose=False)
        encoding = pair.encodings[0]
        ids, types, segments = encoding.ids, encoding.type_ids, encoding.sequence_ids
        count = segments.count(1)
        if not count:
            return
        first = segments.index(1)
        after = first + count
        offsets = encoding.offsets[first:after]
        room = self.config.window_size - (len(ids) - count)
        starts = sentence_starts(passage, offsets) if count > room else []
        for start, end in window_ranges(count, room, starts):
            inside = slice(first + start, first + end)
            yield Window(
                input_ids=ids[:first] + ids[inside] + ids[after:],
                token_type_ids=types[:first] + types[inside] + types[after:],
                first=first,
                offsets=offsets[start:end],
            )

    def batch(self, windows: Sequence[Window]) -> dict[str, Tensor]:
        ids = [window.input_ids for window in windows]
        inputs = {
            "input_ids": pad(ids, self.config.pad_token_id or 0),
            "attention_mask": pad([[1] * len(row) for row in ids], 0),
        }
        if "token_type_ids" in self.tokenizer.model_input_names:
            inputs["token_type_ids"] = pad([window.token_type_ids for window in windows], 0)
        return inputs


def pad(rows: Sequence[Sequence[int]], value: int) -> Tensor:
    padded = np.full((len(rows), max(map(len, rows))), value, dtype=np.int64)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return torch.from_numpy(padded)


def sentence_starts(passage: str, offsets: Sequence[Span]) -> list[int]:
    """The indices into `offsets` at which a sentence begins, after the first."""
    tokens = (bisect_right(offsets, s, key=itemgetter(1)) for s, _ in sentence_spans(passage))
    return sorted({token for token in tokens if 0 < token < len(offsets)})


def window_ranges(count: int, room: int, breaks: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Cover `count` tokens with ranges of at most `room`, which overlap by about a quarter.

    Their edges move to the sorted `breaks` where one is near, so that sentences stay whole.
    """

    def breaks_between(low: int, high: int) -> Sequence[int]:
        return breaks[bisect_left(breaks, low) : bisect_left(breaks, high)]

    start, half = 0, room // 2
    while start + room < count:
        end = max(breaks_between(start + half + 1, start + room + 1), default=start + room)
        yield start, end
        aim = end - room // 4
        start = min((abs(at - aim), at) for at in breaks_between(end - half, end) or [aim])[1]
    yield start, count
