"""From the two decoders' outputs to token ids and source positions."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, takewhile

import torch
from torch import Tensor
from transformers import LogitsProcessor
from transformers.utils import ModelOutput

from .configuration import END, MAX_TUPLE_TOKENS, PAD, SPLIT, START, TagAndCorrectConfig, tag_field
from .processing import pad
from .taggers import TaggerOutput

_GUESSED_RUN, _STEP_BLOCK = 16, 16
# A pass costs about as much as this many steps.
_MOST_PADDING = 60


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
        return self.at_each_step(input_ids, scores[:, None])[:, 0]

    def at_each_step(self, outputs: Tensor, scores: Tensor) -> Tensor:
        """`scores` is (rows, steps, choices), for what follows each of the last `steps` outputs."""
        length, steps = outputs.shape[1], scores.shape[1]
        last, splits = outputs[:, -steps:], (outputs == SPLIT).cumsum(-1)[:, -steps:]
        unfinished = (last == START) | (last == SPLIT)
        banned = torch.zeros_like(scores, dtype=torch.bool)
        if self.config.copies:
            places = torch.arange(length, device=outputs.device)
            copied = (outputs >= self.config.first_copy)[:, None] & (
                places <= places[-steps:, None]
            )
            banned.scatter_(2, outputs[:, None] * copied, True)
            unfinished |= ~copied.any(-1)
        banned[..., [PAD, START]] = True
        banned[..., SPLIT] = unfinished | (splits > self.config.max_arguments)
        banned[..., END] = unfinished | (splits == 0)
        return scores.masked_fill(banned, -torch.inf)


def draft(tags: Tensor, first_copy: int) -> Tensor:
    """The tagger's own tuple as copy outputs: each field's tokens in passage order (4.2.1)."""
    drafts = []
    for row in tags.tolist():
        fields = [tag_field(tag) for tag in row]
        outputs = []
        for field in sorted({0, 1, *fields} - {-1}):
            outputs += [SPLIT, *(first_copy + i for i, own in enumerate(fields) if own == field)]
        drafts.append([START, *outputs[1:], END])
    return pad(drafts, PAD).to(tags.device)


def verified(
    drafts: Tensor,
    tagged: TaggerOutput,
    logits_after: Callable[[Tensor, TaggerOutput], Tensor],
    config: TagAndCorrectConfig,
) -> Tensor:
    """What greedy decoding gives, in one pass for each place where it parts from the draft.

    A pass scores every step of a guess at once. The guess is kept up to the first step at which
    the corrector chooses otherwise, takes that choice, and goes on with the draft.
    """
    well_formed = WellFormedTuple(config)
    read = TaggerOutput(memory=tagged.memory, passage_mask=tagged.passage_mask)
    originals = [row[: row.index(END) + 1] for row in drafts.tolist()]
    guesses = [row[:MAX_TUPLE_TOKENS] for row in originals]
    sure = [1] * len(guesses)
    open_rows = list(range(len(guesses)))
    while open_rows:
        rows = _of_like_length(open_rows, guesses) if drafts.is_cpu else open_rows
        previous = _padded([guesses[row][:-1] for row in rows]).to(drafts.device)
        own = read if len(guesses) == 1 else read.select(drafts.new_tensor(rows))
        logits = logits_after(previous, own)
        choices = well_formed.at_each_step(previous, logits).argmax(-1).tolist()
        for row, chosen in zip(rows, choices, strict=True):
            guess = guesses[row]
            wrong = (at for at in range(sure[row], len(guess)) if chosen[at - 1] != guess[at])
            at = next(wrong, len(guess) - 1)
            written = [*guess[:at], chosen[at - 1]]
            rest = _rest_of_draft(originals[row], written, config.first_copy, logits.shape[-1])
            guesses[row], sure[row] = (written + rest)[:MAX_TUPLE_TOKENS], len(written)
        open_rows = [row for row in open_rows if sure[row] < len(guesses[row])]
    return pad(guesses, PAD).to(drafts.device)


def _padded(rows: list[list[int]]) -> Tensor:
    """A lone row is filled up to a size that matrix kernels take as it is."""
    steps = len(rows[0])
    return pad(rows, PAD, steps + -steps % _STEP_BLOCK if len(rows) == 1 else 0)


def _of_like_length(rows: list[int], guesses: list[list[int]]) -> list[int]:
    """The rows with the longest guesses, and as many more as add little padding."""
    rows = sorted(rows, key=lambda row: -len(guesses[row]))
    padding = accumulate(len(guesses[rows[0]]) - len(guesses[row]) for row in rows)
    return [row for row, total in zip(rows, padding, strict=True) if total <= _MOST_PADDING]


def _rest_of_draft(original: list[int], written: list[int], first_copy: int, end: int) -> list[int]:
    """A guess at what follows `written`. A bad one costs a pass, and never changes the result."""
    if written[-1] == END:
        return []
    shared = (step for step in reversed(written) if step >= first_copy and step in original)
    rest = original[original.index(next(shared, START)) + 1 :]
    rest = [step for step in rest if step < first_copy or step not in written]
    last = written[-1]
    reads_on = last > first_copy and written[-2] == last - 1
    if reads_on or last >= first_copy and last not in original:
        # Once past the end of a field, or outside the draft, the corrector mostly goes on copying.
        onward = range(last + 1, min(last + 1 + _GUESSED_RUN, end))
        run = [*takewhile(lambda step: step not in (written if reads_on else original), onward)]
        return run + [step for step in rest if step not in run]
    marks = [step for step in written if step >= first_copy or step in (START, SPLIT)]
    return rest[1:] if rest[0] == SPLIT and marks[-1] in (START, SPLIT) else rest


def resolve(
    outputs: Tensor, input_ids: Tensor, config: TagAndCorrectConfig
) -> tuple[Tensor, Tensor]:
    """The token ids and source positions of copy-or-glue outputs."""
    marks = [config.pad_token_id, config.cls_token_id, config.sep_token_id, config.split_token_id]
    fixed = input_ids.new_tensor([*marks, *config.glue_token_ids]).expand(len(input_ids), -1)
    token_ids = torch.cat([fixed, input_ids], dim=-1).gather(1, outputs)
    return token_ids, (outputs - config.first_copy).clamp(min=-1)
