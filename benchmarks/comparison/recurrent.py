"""The two generative baselines (section 4.3). `Extractor` runs them as it runs the paper's model.

Attention reads the decoder's states and is not fed back into it, so that a GRU takes a whole
sequence in one call.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from transformers import GenerationConfig

from tag_and_correct.model.configuration import (
    END,
    IGNORED,
    MAX_TUPLE_TOKENS,
    PAD,
    SPLIT,
    START,
    TagAndCorrectConfig,
)
from tag_and_correct.model.decoding import TupleOutput, WellFormedTuple
from tag_and_correct.model.layers import ScaledEmbedding
from tag_and_correct.model.modeling import TagAndCorrectOutput


class Seq2Seq(nn.Module):
    """A bidirectional GRU reads question and passage as one string; a GRU with attention writes."""

    def __init__(self, config: TagAndCorrectConfig) -> None:
        super().__init__()
        self.config = config
        self.generation_config = GenerationConfig(max_length=MAX_TUPLE_TOKENS)
        width = config.hidden_size
        # One matrix embeds every text and scores the output, as in the paper's own model.
        self.embedding = ScaledEmbedding(config.vocab_size, width)
        nn.init.normal_(self.embedding.weight, std=width**-0.5)
        self.dropout = nn.Dropout(config.dropout)
        self.encoder = nn.GRU(width, width, batch_first=True, bidirectional=True)
        self.bridge = nn.Linear(2 * width, width)
        self.word_decoder = nn.GRU(width, width, batch_first=True)
        self.query = nn.Linear(width, 2 * width)
        self.output = nn.Sequential(nn.Linear(3 * width, width), nn.LayerNorm(width))

    @property
    def device(self) -> torch.device:
        return self.embedding.weight.device

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, labels: Tensor, **tags: Tensor
    ) -> TagAndCorrectOutput:
        memory, first = self._encode(input_ids, attention_mask)
        previous = functional.pad(labels[:, :-1].clamp(min=PAD), (1, 0), value=START)
        logits = self._score(self._decode(previous, first), memory, attention_mask)
        loss = functional.cross_entropy(
            logits.flatten(0, 1), labels.flatten(), ignore_index=IGNORED, reduction="sum"
        )
        return TagAndCorrectOutput(loss=loss / len(labels), logits=logits)

    @torch.no_grad()
    def generate(self, input_ids: Tensor, attention_mask: Tensor, **options: Any) -> TupleOutput:
        """Greedy decoding. Each step decodes the prefix anew, by the code that training uses."""
        memory, first = self._encode(input_ids, attention_mask)
        well_formed = WellFormedTuple(self.config)
        written = input_ids.new_full((len(input_ids), 1), START)
        confidence = memory.new_ones(len(written))
        while written.shape[1] < self.generation_config.max_length:
            rows = (written != END).all(-1).nonzero().flatten()
            if not len(rows):
                break
            states = self._decode(written[rows], first[rows])[:, -1:]
            logits = self._score(states, memory[rows], attention_mask[rows])[:, 0]
            probability, token = well_formed(written[rows], logits).softmax(-1).max(-1)
            confidence[rows] *= probability
            written = functional.pad(written, (0, 1), value=PAD)
            written[rows, -1] = token
        uncopied = torch.full_like(written, -1)
        return TupleOutput(sequences=written, source_positions=uncopied, confidence=confidence)

    def _embed(self, ids: Tensor) -> Tensor:
        return self.dropout(self.embedding(ids))

    def _encode(self, input_ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The (batch, length, 2 * width) memory and the decoder's (batch, width) first state."""
        words = pack_padded_sequence(
            self._embed(input_ids), mask.sum(-1).cpu(), batch_first=True, enforce_sorted=False
        )
        states, last = self.encoder(words)
        memory, _ = pad_packed_sequence(states, batch_first=True, total_length=mask.shape[1])
        return memory, self.bridge(torch.cat(last.unbind(), dim=-1)).tanh()

    def _decode(self, previous: Tensor, first: Tensor) -> Tensor:
        """The (batch, steps, width) state after each of the `previous` tokens."""
        return self.word_decoder(self._embed(previous), first[None])[0]

    def _score(self, states: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
        affinity = self.query(states) @ memory.mT * states.shape[-1] ** -0.5
        context = affinity.masked_fill(mask[:, None] == 0, -torch.inf).softmax(-1) @ memory
        mixed = self.output(self.dropout(torch.cat([states, context], dim=-1)))
        return functional.linear(mixed, self.embedding.weight)


class Seq2Ast(Seq2Seq):
    """A tuple-level GRU gives each field a state, from which the word-level GRU writes the field.

    The word-level decoder's last state in a field is the tuple-level decoder's next input.
    """

    def __init__(self, config: TagAndCorrectConfig) -> None:
        super().__init__(config)
        self.tuple_decoder = nn.GRUCell(config.hidden_size, config.hidden_size)

    def _decode(self, previous: Tensor, first: Tensor) -> Tensor:
        embedded = self._embed(previous)
        steps = torch.arange(previous.shape[1], device=previous.device)
        fields = (previous == SPLIT).cumsum(-1)
        lengths = (functional.one_hot(fields) * (previous != PAD)[..., None]).sum(1)
        starts = lengths.cumsum(-1) - lengths
        states, field_state, last = torch.zeros_like(embedded), first, first
        for field, longest in enumerate(lengths.amax(0).tolist()):
            start, length = starts[:, field, None], lengths[:, field, None]
            field_state = self.tuple_decoder(last, field_state)
            words = _at(embedded, start + steps[:longest]) + field_state[:, None]
            written = self.word_decoder(words, field_state[None])[0]
            last = _at(written, length - 1)[:, 0]
            states = torch.where(fields[..., None] == field, _at(written, steps - start), states)
        return states


def _at(states: Tensor, steps: Tensor) -> Tensor:
    """Each row's states at its own `steps`. One out of range gives a state that is never used."""
    return states.take_along_dim(steps.clamp(0, states.shape[1] - 1)[..., None], dim=1)
