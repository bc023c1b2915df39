"""The paper's building blocks (section 3.3). Masks are true where attention is allowed."""

from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import EncoderDecoderCache

from .configuration import TagAndCorrectConfig


def position_embedding(positions: Tensor, like: Tensor) -> Tensor:
    """Sines and cosines of `positions`, as wide as `like` and of its type."""
    width = like.shape[-1]
    rates = 10000 ** -(torch.arange(0, width, 2, device=like.device) / width)
    angles = positions.unsqueeze(-1) * rates
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(-2).to(like.dtype)


class ScaledEmbedding(nn.Embedding):
    """Small weights, which suit the tied output layer, read out at the size of the positions."""

    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids) * self.embedding_dim**0.5


class AttentionBlock(nn.Module):
    """`MHBlock(Q, K, V) = LayerNorm(Q + MultiHeadAttention(Q, K, V))`, with `K = V = source`."""

    def __init__(self, config: TagAndCorrectConfig, *, source_size: int) -> None:
        super().__init__()
        self.heads = config.num_attention_heads
        self.query = nn.Linear(config.hidden_size, config.hidden_size)
        self.key_value = nn.Linear(source_size, 2 * config.hidden_size)
        self.output = nn.Linear(config.hidden_size, config.hidden_size)
        self.dropout = nn.Dropout(config.dropout)
        self.norm = nn.LayerNorm(config.hidden_size)

    def keys_values(self, source: Tensor) -> tuple[Tensor, Tensor]:
        """(batch, length, source size) to two of (batch, heads, length, head size)."""
        keys, values = self.key_value(source).chunk(2, dim=-1)
        return self._split_heads(keys), self._split_heads(values)

    def forward(self, states: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        queries = self._split_heads(self.query(states))
        # On a CPU, the fused kernel's backward pass is several times slower than plain products.
        plain = queries.requires_grad and queries.is_cpu
        with sdpa_kernel(SDPBackend.MATH) if plain else nullcontext():
            mixed = functional.scaled_dot_product_attention(queries, keys, values, mask)
        return self.norm(states + self.dropout(self.output(mixed.transpose(1, 2).flatten(2))))

    def _split_heads(self, states: Tensor) -> Tensor:
        return states.unflatten(-1, (self.heads, -1)).transpose(1, 2)


class FeedForwardBlock(nn.Module):
    """`FFNBlock(x) = LayerNorm(x + max(0, x W1 + b1) W2 + b2)`."""

    def __init__(self, config: TagAndCorrectConfig) -> None:
        super().__init__()
        self.widen = nn.Linear(config.hidden_size, config.intermediate_size)
        self.narrow = nn.Linear(config.intermediate_size, config.hidden_size)
        self.dropout = nn.Dropout(config.dropout)
        self.norm = nn.LayerNorm(config.hidden_size)

    def forward(self, states: Tensor) -> Tensor:
        return self.norm(states + self.dropout(self.narrow(self.widen(states).relu())))


class Layer(nn.Module):
    """Self-attention, attention to a memory if it has one, then the feed-forward block."""

    def __init__(self, config: TagAndCorrectConfig, *, index: int, memory_size: int | None) -> None:
        super().__init__()
        self.index = index
        self.self_attention = AttentionBlock(config, source_size=config.hidden_size)
        if memory_size:
            self.memory_attention = AttentionBlock(config, source_size=memory_size)
        self.feed_forward = FeedForwardBlock(config)

    def forward(
        self,
        states: Tensor,
        mask: Tensor,
        memory: Tensor | None = None,
        memory_mask: Tensor | None = None,
        cache: EncoderDecoderCache | None = None,
    ) -> Tensor:
        """`states` is (batch, length, hidden); masks broadcast to (batch, heads, length, keys)."""
        keys_values = self.self_attention.keys_values(states)
        if cache is not None:
            keys_values = cache.self_attention_cache.update(*keys_values, self.index)
        states = self.self_attention(states, *keys_values, mask)
        if memory is not None:
            states = self.memory_attention(states, *self._read(memory, cache), memory_mask)
        return self.feed_forward(states)

    def _read(self, memory: Tensor, cache: EncoderDecoderCache | None) -> tuple[Tensor, Tensor]:
        if cache is None:
            return self.memory_attention.keys_values(memory)
        store: Any = cache.cross_attention_cache
        if not store.get_seq_length(self.index):
            store.update(*self.memory_attention.keys_values(memory), self.index)
        return store.layers[self.index].keys, store.layers[self.index].values


class Stack(nn.ModuleList):
    """Identical layers: an encoder, or with `memory_size` the tagging or correction decoder."""

    def __init__(
        self, config: TagAndCorrectConfig, *, depth: int, memory_size: int | None = None
    ) -> None:
        super().__init__(Layer(config, index=n, memory_size=memory_size) for n in range(depth))

    def forward(self, states: Tensor, *context: Any) -> Tensor:
        for layer in self:
            states = layer(states, *context)
        return states


def key_mask(mask: Tensor) -> Tensor:
    """(batch, keys) to the shape that attention takes."""
    return mask[:, None, None, :]
