"""From (question, passage) strings to model inputs, in windows that the encoder can hold."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from operator import itemgetter

import numpy as np
import torch
from torch import Tensor
from transformers import PreTrainedTokenizerBase

from .configuration import IGNORED, TagAndCorrectConfig
from .question import NO_FEATURES, Features, QuestionWord, token_features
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
    sentence_ids: list[int]
    """Each passage token's sentence, counted from the window's first."""
    question_features: list[Features] | None = None
    """For the positions before `first`."""

    @property
    def span(self) -> Span:
        return self.offsets[0][0], self.offsets[-1][1]

    def positions(self, span: Span) -> range:
        """The positions of the tokens that share a character with `span`."""
        tokens = overlapping(self.offsets, span)
        return range(self.first + tokens.start, self.first + tokens.stop)

    def characters(self, first: int, last: int) -> Span:
        return self.offsets[first - self.first][0], self.offsets[last - self.first][1]

    def only(self, tokens: Sequence[int]) -> "Window":
        """This window with just these of its passage tokens, which are counted from 0."""

        def cut(row: list[int]) -> list[int]:
            inside = [row[self.first + token] for token in tokens]
            return row[: self.first] + inside + row[self.first + len(self.offsets) :]

        sentences = [self.sentence_ids[token] for token in tokens]
        numbers = {sentence: n for n, sentence in enumerate(dict.fromkeys(sentences))}
        return replace(
            self,
            input_ids=cut(self.input_ids),
            token_type_ids=cut(self.token_type_ids),
            offsets=[self.offsets[token] for token in tokens],
            sentence_ids=[numbers[sentence] for sentence in sentences],
        )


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

    def windows(
        self, question: str, passage: str, words: Sequence[QuestionWord] = ()
    ) -> Iterator[Window]:
        """Overlapping windows that cover the passage. One that fits is the plain pair encoding.

        `words` is the keyword component's output for the question, from `question_words`.
        """
        self.check_question(question)
        pair = self.tokenizer(question, passage, split_special_tokens=True, verbose=False)
        encoding = pair.encodings[0]
        ids, segments, offsets = encoding.ids, encoding.sequence_ids, encoding.offsets
        count = segments.count(1)
        if not count:
            return
        first = segments.index(1)
        features = None
        if words:
            features = [NO_FEATURES] * first
            asked = [position for position in range(first) if segments[position] == 0]
            found = token_features(question, words, [offsets[position] for position in asked])
            for position, own in zip(asked, found, strict=True):
                features[position] = own
        offsets = offsets[first : first + count]
        starts = sentence_starts(passage, offsets)
        sentence_ids = np.searchsorted(starts, np.arange(count), side="right").tolist()
        whole = Window(ids, encoding.type_ids, first, offsets, sentence_ids, features)
        room = self.config.window_size - (len(ids) - count)
        for start, end in window_ranges(count, room, starts):
            yield whole if end - start == count else whole.only(range(start, end))

    def batch(
        self, windows: Sequence[Window], device: torch.device | str = "cpu"
    ) -> dict[str, Tensor]:
        ids = [window.input_ids for window in windows]
        inputs = {
            "input_ids": pad(ids, self.config.pad_token_id or 0),
            "attention_mask": pad([[1] * len(row) for row in ids], 0),
        }
        if "token_type_ids" in self.tokenizer.model_input_names:
            inputs["token_type_ids"] = pad([window.token_type_ids for window in windows], 0)
        length = inputs["input_ids"].shape[1]
        if self.config.sentence_head_layers:
            rows = [[IGNORED] * window.first + window.sentence_ids for window in windows]
            inputs["sentence_ids"] = pad(rows, IGNORED, length)
        if any(window.question_features for window in windows):
            rows = [list(chain(*window.question_features or ())) for window in windows]
            width = len(NO_FEATURES)
            inputs["keyword_features"] = pad(rows, 0, length * width).unflatten(1, (length, width))
        return {name: tensor.to(device) for name, tensor in inputs.items()}


def pad(rows: Sequence[Sequence[int]], value: int, length: int = 0) -> Tensor:
    padded = np.full((len(rows), max(length, *map(len, rows))), value, dtype=np.int64)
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
