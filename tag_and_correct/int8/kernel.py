"""A matrix product in 8-bit integers, through oneDNN."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

# How much of the difference between the channels' ranges is moved into the weights (SmoothQuant).
_SMOOTHING = 0.8
# Inputs are converted a block at a time, which stays in the cache.
_BLOCK_VALUES = 400_000


@dataclass(eq=False)
class Kernel:
    """The outputs of `layers`, side by side. They all take the same input."""

    layers: list[nn.Linear]
    ranges: Tensor
    """(2, inputs): each input channel's lowest and highest value."""
    output_dtype: torch.dtype = torch.float32
    gelu: bool = False

    def __getstate__(self) -> dict[str, Any]:
        # oneDNN's packed weights cannot be copied to another process.
        return {name: value for name, value in vars(self).items() if name != "constants"}

    def forget_weights(self) -> None:
        vars(self).pop("constants", None)

    @cached_property
    def constants(self) -> tuple[Tensor, Tensor, tuple[Any, ...]]:
        """The scale and shift that take inputs to 0..255, and oneDNN's other arguments."""
        low, high = self.ranges
        weight = torch.cat([layer.weight for layer in self.layers])
        width = (high - low).clamp(min=1e-3)
        step = width**_SMOOTHING / weight.abs().amax(0).clamp(min=1e-5) ** (1 - _SMOOTHING)
        step = step * (width / step).max() / 255
        # A whole number, so that zero, which most of a feed-forward block's values are, is exact.
        zero = (127.5 - (low + high) / 2 / step).round()
        scales = weight.mul_(step).abs().amax(1).clamp(min=1e-12) / 127
        integers = weight.div_(scales[:, None]).round_()
        # Not a matrix product, which autocast would round.
        shifted = (integers * zero).sum(1)
        bias = torch.cat([layer.bias for layer in self.layers]) - scales * shifted
        packed = torch.ops.onednn.qlinear_prepack(integers.to(torch.int8), None)
        weights = packed, scales, torch.zeros_like(scales).long(), bias
        activation: Any = ("gelu", [], "none") if self.gelu else ("none", [], "")
        # The half makes the cast to an integer round.
        return 1 / step, zero + 0.5, (1.0, 0, *weights, 1.0, 0, self.output_dtype, *activation)

    def __call__(self, states: Tensor) -> Tensor:
        scale, shift, arguments = self.constants
        *leading, width = states.shape
        count, block = states.numel() // width, _BLOCK_VALUES // width
        # On a short input, the torch calls around the product cost much of the time.
        if count <= block and count == rounded_up(count):
            return _product(_quantized(states, scale, shift).byte(), *arguments)
        rows = states.reshape(count, width)
        integers = torch.empty(rounded_up(count), width, dtype=torch.uint8)
        for start in range(0, count, block):
            end = min(start + block, count)
            integers[start:end] = _quantized(rows[start:end], scale, shift)
        return _product(integers, *arguments)[:count].view(*leading, -1)


def _product(*arguments: Any) -> Tensor:
    return torch.ops.onednn.qlinear_pointwise.default(*arguments)


def _quantized(states: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
    # The cast from floats to 16 bits is vectorised, and that to 8 is not.
    return torch.addcmul(shift, states, scale).clamp_(0, 255).short()


def rounded_up(count: int) -> int:
    """One of eight sizes for each doubling, as oneDNN compiles a kernel for every shape."""
    return count + -count % max(16, 1 << max(count.bit_length() - 4, 0))
