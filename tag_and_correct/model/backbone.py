"""Running a pretrained encoder a few layers at a time, on only the tokens that are still kept."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface, AutoModel, PreTrainedConfig
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from .layers import key_mask

# Encoders that are `embeddings` and then a plain list of layers, and where that list is.
LAYER_LISTS = {
    "bert": "encoder.layer",
    "distilbert": "transformer.layer",
    "roberta": "encoder.layer",
    "xlm-roberta": "encoder.layer",
}
_ATTENTION = "row_by_row"


def _attention(
    module: nn.Module, *tensors: Any, row_lengths: list[int] | None = None, **options: Any
) -> tuple[Tensor, None]:
    """With `row_lengths`, the rows lie end to end in a batch of one, and each attends to itself."""
    if row_lengths is None:
        return sdpa_attention_forward(module, *tensors, **options)
    rows: Any = zip(*(tensor.split(row_lengths, dim=2) for tensor in tensors[:3]), strict=True)
    mixed = [sdpa_attention_forward(module, q, k, v, None, **options)[0] for q, k, v in rows]
    return torch.cat(mixed, dim=1), None


AttentionInterface.register(_ATTENTION, _attention)
AttentionMaskInterface.register(_ATTENTION, sdpa_mask)


def new_backbone(config: PreTrainedConfig) -> Any:
    layered = config.model_type in LAYER_LISTS
    backbone = AutoModel.from_config(config, attn_implementation=_ATTENTION if layered else None)
    if hasattr(backbone, "pooler"):
        backbone.pooler = None
    return backbone


def layers_of(backbone: Any) -> list[nn.Module]:
    """Empty for an encoder that can only be run whole."""
    path = LAYER_LISTS.get(backbone.config.model_type)
    return list(backbone.get_submodule(path)) if path else []


def run_layers(layers: Sequence[nn.Module], packed: Tensor, kept: Tensor) -> Tensor:
    """`packed` is (tokens, hidden): the states where the (batch, length) mask `kept` is true."""
    if not packed.is_cpu:
        states = unpack(packed, kept)
        for layer in layers:
            states = layer(states, key_mask(kept))
        return pack(states, kept)
    # A CPU pays for every token, so padding and dropped sentences are left out altogether.
    states, lengths = packed[None], kept.sum(-1).tolist()
    for layer in layers:
        states = layer(states, row_lengths=lengths)
    # A layer may add spare tokens at the end.
    return states[0, : len(packed)]


def pack(states: Tensor, kept: Tensor) -> Tensor:
    """`states[kept]`, but faster on a CPU."""
    return states.flatten(0, -2).index_select(0, kept.flatten().nonzero().flatten())


def unpack(packed: Tensor, kept: Tensor) -> Tensor:
    """(batch, length, hidden), with zeros for the tokens that are not kept."""
    return packed.new_zeros(*kept.shape, packed.shape[-1]).index_put_((kept,), packed)
