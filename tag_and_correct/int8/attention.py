"""Self-attention over rows that lie end to end, faster than torch's fused one on a CPU."""

import math

import torch
from torch import Tensor
from torch.nn import functional

_MOST_OVERRUN = 16
# Up to this length, the fused attention is as fast.
_SHORT_ROW = 64
# Sums of weights between these leave room on both sides in bfloat16 and float32.
_LEAST_TOTAL, _MOST_TOTAL = 1e-25, 1e25


def attended(projected: Tensor, lengths: list[int]) -> Tensor:
    """From (tokens, 3, heads, head size) queries, keys and values to (1, tokens, hidden)."""
    size, _, heads, head_size = projected.shape
    mixed, start = torch.zeros(1, size, heads, head_size), 0
    by_head, inputs = mixed.transpose(1, 2), projected.permute(1, 2, 0, 3)
    for length in lengths:
        own = by_head[:, :, start : start + length]
        # To keep to few shapes, a long row is read on into the next, whose keys are masked.
        overrun = inputs[:, :, start : start + with_overrun(length)]
        if length <= _SHORT_ROW or not _mix_unshifted(overrun, own):
            queries, keys, values = overrun[:, None, :, :length].unbind()
            own.copy_(functional.scaled_dot_product_attention(queries, keys, values))
        start += length
    return mixed.view(1, size, -1)


def with_overrun(length: int) -> int:
    return length + -length % _MOST_OVERRUN


def _mix_unshifted(inputs: Tensor, mixed: Tensor) -> bool:
    """Softmax without its shift by the maximum, which is most of its cost. False if it needs it."""
    queries, keys, values = inputs.contiguous().unbind()
    length, scaling = mixed.shape[2], math.log2(math.e) * keys.shape[-1] ** -0.5
    # With `beta=0` the first argument is not read.
    weights = torch.baddbmm(queries[..., :1], queries, keys.mT, beta=0, alpha=scaling)
    weights[..., length:] = -torch.inf
    totals = weights.exp2_().sum(-1, keepdim=True)[:, :length].float()
    mixed.copy_(torch.bmm(weights, values)[:, :length]).div_(totals)
    least, most = totals.aminmax()
    return _LEAST_TOTAL < least.item() <= most.item() < _MOST_TOTAL
