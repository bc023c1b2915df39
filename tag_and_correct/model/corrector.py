"""The correction decoder (section 3.5), which writes the tuple from `concat(h_t, T)`."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import EncoderDecoderCache

from .configuration import TagAndCorrectConfig
from .layers import ScaledEmbedding, Stack, key_mask, position_embedding
from .taggers import TaggerOutput


def memory_size(config: TagAndCorrectConfig) -> int:
    return config.hidden_size + len(config.tag_names)


class Corrector(nn.Module):
    """The decoder's layers. How outputs are embedded and scored is up to the model's head."""

    def __init__(self, config: TagAndCorrectConfig) -> None:
        super().__init__()
        self.dropout = nn.Dropout(config.dropout)
        self.layers = Stack(config, depth=config.decoder_layers, memory_size=memory_size(config))

    def forward(
        self, embedded: Tensor, tagged: TaggerOutput, cache: EncoderDecoderCache | None
    ) -> Tensor:
        """`embedded` is (batch, steps, hidden): the steps that the cache does not hold yet."""
        done = 0 if cache is None else cache.get_seq_length()
        every = torch.arange(done + embedded.shape[1], device=embedded.device)
        states = self.dropout(embedded + position_embedding(every[done:], embedded))
        causal = every <= every[done:, None]
        # What is question or padding in every row is never attended to.
        used = tagged.passage_mask.any(0).nonzero().flatten()
        memory, mask = (own.index_select(1, used) for own in (tagged.memory, tagged.passage_mask))
        return self.layers(states, causal, memory, key_mask(mask), cache)


class CopyOrGlue(nn.Module):
    """Outputs below `first_copy` are marks and glue words; `first_copy + i` copies position `i`."""

    def __init__(self, config: TagAndCorrectConfig) -> None:
        super().__init__()
        self.first_copy = config.first_copy
        self.glue = ScaledEmbedding(config.first_copy, config.hidden_size)
        self.copied = nn.Linear(memory_size(config), config.hidden_size)
        self.pointer = nn.Linear(config.hidden_size, memory_size(config))
        self.carry_on = nn.Linear(config.hidden_size, 1)

    def embed(self, outputs: Tensor, tagged: TaggerOutput) -> Tensor:
        positions = (outputs - self.first_copy).unsqueeze(-1)
        places = positions.clamp(min=0).expand(-1, -1, tagged.memory.shape[-1])
        copied = self.copied(tagged.memory.gather(1, places))
        glue = self.glue(outputs.clamp(max=self.first_copy - 1))
        return torch.where(positions < 0, glue, copied)

    def score(self, states: Tensor, previous: Tensor, tagged: TaggerOutput) -> Tensor:
        """Logits of (batch, steps, first_copy + length)."""
        length, width = tagged.memory.shape[1:]
        copies = self.pointer(states) @ tagged.memory.mT * width**-0.5
        # Most steps copy the next token, which need not then be told apart by its content.
        outputs = self.first_copy + torch.arange(length, device=states.device)
        copies = copies + self.carry_on(states) * (outputs == previous.unsqueeze(-1) + 1)
        copies = copies.masked_fill(~tagged.passage_mask[:, None], torch.finfo(copies.dtype).min)
        return torch.cat([functional.linear(states, self.glue.weight), copies], dim=-1)
