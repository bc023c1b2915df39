"""From the two decoders' outputs to token ids and source positions."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import LogitsProcessor
from transformers.utils import ModelOutput

from .configuration import END, PAD, SPLIT, START, TagAndCorrectConfig, tag_field


@dataclass
class TupleOutput(ModelOutput):
    """What `generate(return_dict_in_generate=True)` gives, with a row for each sequence."""

    sequences: Tensor
    """(rows, steps) token ids: the tuple's fields with `<split>` between them."""
    source_positions: Tensor = None  # type: ignore[assignment]
    """(rows, steps): the input position that each token was copied from, or -1."""
    tags: Tensor = None  # type: ignore[assignment]
    """(rows, length) indices into `config.tag_names`; `O` outside the passage."""
    confidence: Tensor = None  # type: ignore[assignment]
    """(rows,): from the answer heads or, in a model without them, the sequence's probability."""
    answer_positions: Tensor | None = None
    """(rows, 2): the short answer's first and last token."""
    sequences_scores: Tensor | None = None
    scores: tuple[Tensor, ...] | None = None
    logits: tuple[Tensor, ...] | None = None


class WellFormedTuple(LogitsProcessor):
    """Allows only a subject, a predicate and a few arguments, none empty, no token copied twice."""

    def __init__(self, config: TagAndCorrectConfig) -> None:
        self.config = config

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        banned = torch.zeros_like(scores, dtype=torch.bool)
        splits = (input_ids == SPLIT).sum(-1)
        unfinished = (input_ids[:, -1] == START) | (input_ids[:, -1] == SPLIT)
        if self.config.copies:
            copied = input_ids >= self.config.first_copy
            banned.scatter_(1, input_ids, copied)
            unfinished |= ~copied.any(-1)
        banned[:, [PAD, START]] = True
        banned[:, SPLIT] = unfinished | (splits > self.config.max_arguments)
        banned[:, END] = unfinished | (splits == 0)
        return scores.masked_fill(banned, -torch.inf)


def draft(tags: Tensor, first_copy: int) -> Tensor:
    """The tagger's own tuple as copy outputs: each field's tokens in passage order (4.2.1)."""
    drafts = []
    for row in tags.tolist():
        fields = [tag_field(tag) for tag in row]
        outputs = []
        for field in sorted({0, 1, *fields} - {-1}):
            outputs += [SPLIT, *(first_copy + i for i, own in enumerate(fields) if own == field)]
        drafts.append(torch.tensor([START, *outputs[1:], END]))
    return pad_sequence(drafts, batch_first=True, padding_value=PAD).to(tags.device)


def resolve(
    outputs: Tensor, input_ids: Tensor, config: TagAndCorrectConfig
) -> tuple[Tensor, Tensor]:
    """The token ids and source positions of copy-or-glue outputs."""
    marks = [config.pad_token_id, config.cls_token_id, config.sep_token_id, config.split_token_id]
    fixed = input_ids.new_tensor([*marks, *config.glue_token_ids]).expand(len(input_ids), -1)
    token_ids = torch.cat([fixed, input_ids], dim=-1).gather(1, outputs)
    return token_ids, (outputs - config.first_copy).clamp(min=-1)
