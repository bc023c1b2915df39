"""Running a pretrained encoder a few layers at a time, on only the tokens that are still kept."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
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
_MOST_OVERRUN = 16


def _attention(
    module: nn.Module, *tensors: Any, row_lengths: list[int] | None = None, **options: Any
) -> tuple[Tensor, None]:
    """With `row_lengths`, the rows lie end to end in a batch of one, and each attends to itself."""
    if row_lengths is None:
        return sdpa_attention_forward(module, *tensors, **options)
    if tensors[0].dtype == torch.bfloat16 and not options.get("dropout"):
        return _in_bfloat16(*tensors[:3], lengths=row_lengths, scaling=options["scaling"]), None
    rows: Any = zip(*(tensor.split(row_lengths, dim=2) for tensor in tensors[:3]), strict=True)
    mixed = [sdpa_attention_forward(module, q, k, v, None, **options)[0] for q, k, v in rows]
    return torch.cat(mixed, dim=1), None


def _in_bfloat16(*tensors: Tensor, lengths: list[int], scaling: float) -> Tensor:
    """Two plain products, which take half the time of the CPU's fused kernel.

    To keep to few shapes, a row is read on into the next, whose keys are masked.
    """
    spare = (0, 0, 0, _MOST_OVERRUN)
    queries, keys, values = (functional.pad(tensor[0], spare) for tensor in tensors)
    mixed, start = [], 0
    for length in lengths:
        row = slice(start, start + length + -length % _MOST_OVERRUN)
        mask = queries.new_zeros(row.stop - start)
        mask[length:] = -torch.inf
        scores = torch.baddbmm(mask, queries[:, row], keys[:, row].mT, alpha=scaling)
        mixed.append(torch.bmm(scores.softmax(-1), values[:, row])[:, :length].transpose(0, 1))
        start += length
    return torch.cat(mixed)[None]


def rounded_up(count: int) -> int:
    """One of eight sizes for each doubling, as oneDNN compiles a kernel for every shape."""
    return count + -count % max(16, 1 << max(count.bit_length() - 4, 0))


AttentionInterface.register(_ATTENTION, _attention)
AttentionMaskInterface.register(_ATTENTION, sdpa_mask)


def new_backbone(config: PreTrainedConfig) -> Any:
    layered = config.model_type in LAYER_LISTS
    backbone = AutoModel.from_config(config, attn_implementation=_ATTENTION if layered else None)
    if hasattr(backbone, "pooler"):
        backbone.pooler = None
    return backbone


def run_layers(layers: Sequence[nn.Module], states: Tensor, kept: Tensor) -> Tensor:
    """`states` is (batch, length, hidden). Tokens that are not `kept` are hidden from the rest."""
    if states.device.type != "cpu":
        for layer in layers:
            states = layer(states, key_mask(kept))
        return states
    # A CPU pays for every token, so padding and dropped sentences are left out altogether.
    packed, lengths = states[kept][None], kept.sum(-1).tolist()
    for layer in layers:
        packed = layer(packed, row_lengths=lengths)
    return states.index_put((kept,), packed[0].to(states.dtype))
