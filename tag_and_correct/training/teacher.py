"""Distillation: a larger span reader's doubts about the answer's edges are targets too."""

from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from ..errors import InputError
from ..model.heads import best_answer
from ..model.processing import Window, pad

_TEMPERATURE = 2.0
_NOWHERE = -1
_MAX_TOKENS, _MAX_ANSWER_TOKENS = 512, 48


class TeacherInputs:
    """Encodes an example for the teacher, whose tokenizer need not be the model's."""

    def __init__(self, name: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name)

    def encode(self, question: str, passage: str, window: Window) -> dict[str, list[int]]:
        start, end = window.span
        pair = self.tokenizer(question, passage[start:end], truncation=True, max_length=_MAX_TOKENS)
        encoding = pair.encodings[0]
        inside = [at for at, part in enumerate(encoding.sequence_ids) if part == 1]
        offsets = encoding.offsets
        theirs = [
            _trimmed(passage, start + offsets[at][0], start + offsets[at][1]) for at in inside
        ]
        example = {"teacher_ids": encoding.ids, "teacher_types": encoding.type_ids}
        for edge, name in enumerate(("teacher_starts", "teacher_ends")):
            # Only where a token of each begins, or ends, on the same character.
            places = {span[edge]: at for span, at in zip(theirs, inside, strict=True)}
            found = [places.get(span[edge], _NOWHERE) for span in window.offsets]
            example[name] = [_NOWHERE] * window.first + found
        return example

    def collate(self, examples: Sequence[dict], length: int) -> dict[str, Tensor]:
        rows = [row for row, example in enumerate(examples) if "teacher_ids" in example]
        if not rows:
            return {}

        def column(name: str, filler: int, length: int = 0) -> Tensor:
            return pad([examples[row][name] for row in rows], filler, length)

        edges = [column(name, _NOWHERE, length) for name in ("teacher_starts", "teacher_ends")]
        return {
            "teacher_rows": torch.tensor(rows),
            "teacher_ids": column("teacher_ids", self.tokenizer.pad_token_id),
            "teacher_types": column("teacher_types", 0),
            "teacher_edges": torch.stack(edges, dim=1),
        }


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """A token may carry the space before it, or like `%.` the full stop after an answer."""
    start += end - start > 1 and text[start].isspace()
    return start, end - (end - start > 1 and text[end - 1] in ".,;:")


class Teacher:
    def __init__(self, name: str, device: torch.device, dtype: torch.dtype) -> None:
        try:
            self.model = AutoModelForQuestionAnswering.from_pretrained(name, dtype=dtype).to(device)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot load the teacher {name!r}") from error

    def loss(self, span_logits: Tensor, answers: Tensor, taught: dict[str, Tensor]) -> Tensor:
        """Summed over the rows in which the teacher's answer overlaps the labelled one."""
        rows, edges = taught["teacher_rows"], taught["teacher_edges"]
        ours, answers = span_logits[rows], answers[rows]
        shared = (edges != _NOWHERE) & (ours > -1e8)
        theirs = self._logits(taught).gather(2, edges.clamp(min=0)).masked_fill(~shared, -1e9)
        first, last = best_answer(theirs, _MAX_ANSWER_TOKENS).unbind(1)
        agrees = (first <= answers[:, 1]) & (last >= answers[:, 0]) & shared.any(-1).all(-1)
        targets = (theirs / _TEMPERATURE).softmax(-1) * shared
        surprise = -(targets * (ours / _TEMPERATURE).log_softmax(-1)).sum((1, 2))
        return (surprise * agrees).sum() * _TEMPERATURE**2

    @torch.no_grad()
    def _logits(self, taught: dict[str, Tensor]) -> Tensor:
        ids = taught["teacher_ids"]
        inputs = {"input_ids": ids, "attention_mask": ids != self.model.config.pad_token_id}
        if getattr(self.model.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = taught["teacher_types"]
        output = self.model(**inputs)
        return torch.stack([output.start_logits, output.end_logits], dim=1).float()
