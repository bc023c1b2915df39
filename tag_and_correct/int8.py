"""The fast path on a CPU: the model's wide matrices in 8-bit integers, through oneDNN.

Each input channel has a fixed range, measured at the end of training. So a row's result does not
depend on its batch, and no time goes on finding ranges.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.activations import GELUActivation

from .hardware import cpu_has_bf16
from .model import TagAndCorrectModel
from .model.backbone import LAYER_LISTS, rounded_up

# How much of the difference between the channels' ranges is moved into the weights (SmoothQuant).
_SMOOTHING = 0.8
# Inputs are converted a block at a time, which stays in the cache.
_BLOCK_VALUES = 400_000
_ATTENTION_INPUTS = (("query", "key", "value"), ("q_lin", "k_lin", "v_lin"))


@dataclass(eq=False)
class Kernel:
    """One 8-bit product for `layers`, which all take the same input."""

    layers: list[nn.Linear]
    ranges: Tensor
    output_dtype: torch.dtype = torch.float32
    gelu: bool = False

    def __getstate__(self) -> dict[str, Any]:
        # oneDNN's packed weights cannot be copied to another process.
        return {name: value for name, value in vars(self).items() if name != "constants"}

    @cached_property
    def constants(self) -> tuple[Tensor, Tensor, tuple[Tensor, ...]]:
        """The scale and shift that take inputs to 0..255, and oneDNN's fixed arguments."""
        low, high = self.ranges
        weight = torch.cat([layer.weight for layer in self.layers])
        width = (high - low).clamp(min=1e-3)
        step = width**_SMOOTHING / weight.abs().amax(0).clamp(min=1e-5) ** (1 - _SMOOTHING)
        step = step * (width / step).max() / 255
        # A whole number, so that zero, which most of a feed-forward block's values are, is exact.
        zero = (127.5 - (low + high) / 2 / step).round()
        scales = weight.mul_(step).abs().amax(1).clamp(min=1e-12) / 127
        integers = weight.div_(scales[:, None]).round_()
        bias = torch.cat([layer.bias for layer in self.layers]) - scales * (integers @ zero)
        packed = torch.ops.onednn.qlinear_prepack(integers.to(torch.int8), None)
        # The half makes the cast to an integer round.
        return 1 / step, zero + 0.5, (packed, scales, torch.zeros_like(scales).long(), bias)

    def __call__(self, states: Tensor) -> Tensor:
        scale, shift, fixed = self.constants
        rows = states.reshape(-1, states.shape[-1])
        count, width = rows.shape
        integers = torch.empty(rounded_up(count), width, dtype=torch.uint8)
        block = _BLOCK_VALUES // width
        for start in range(0, count, block):
            scaled = torch.addcmul(shift, rows[start : start + block], scale).clamp_(0, 255)
            # The cast from floats to 16 bits is vectorised, and that to 8 is not.
            integers[start : start + scaled.shape[0]] = scaled.to(torch.int16)
        activation: Any = ("gelu", [], "none") if self.gelu else ("none", [], "")
        products = torch.ops.onednn.qlinear_pointwise.default(
            integers, 1.0, 0, *fixed, 1.0, 0, self.output_dtype, *activation
        )
        return products[:count].view(*states.shape[:-1], -1)


class Int8Linear(nn.Module):
    """One of a kernel's layers. Its float weights stay, for saving, training and other devices."""

    def __init__(self, kernel: Kernel, part: int = 0) -> None:
        super().__init__()
        self.kernel, self.part = kernel, part
        self.weight, self.bias = kernel.layers[part].weight, kernel.layers[part].bias

    def forward(self, states: Any) -> Tensor:
        kernel = self.kernel
        if torch.is_grad_enabled() or not states.is_cpu:
            vars(kernel).pop("constants", None)
            products = functional.linear(states, self.weight, self.bias)
            return functional.gelu(products) if kernel.gelu else products
        if len(kernel.layers) == 1:
            return kernel(states)
        # The queries' layer runs first, and leaves the keys and values with the input.
        if self.part == 0:
            states.projected = kernel(states).chunk(len(kernel.layers), dim=-1)
        return states.projected[self.part]


def use_int8(model: TagAndCorrectModel) -> None:
    layers = model.wide_layers()
    widths = [layer.in_features for layer in layers.values()]
    ranges = model.get_buffer("input_ranges").split(widths, dim=1)
    for (path, layer), own in zip(layers.items(), ranges, strict=True):
        parent_path, _, name = path.rpartition(".")
        parent: Any = model.get_submodule(parent_path)
        # A layer that never ran while the ranges were measured stays as it is.
        if own.any() and layer.bias is not None and getattr(parent, name) is layer:
            _replace(parent, name, own)


def _replace(parent: Any, name: str, ranges: Tensor) -> None:
    known = getattr(getattr(parent, "config", None), "model_type", None) in LAYER_LISTS
    names = next((trio for trio in _ATTENTION_INPUTS if known and name in trio), (name,))
    kernel = Kernel([getattr(parent, own) for own in names], ranges)
    if len(names) > 1 and cpu_has_bf16():
        kernel.output_dtype = torch.bfloat16
    if isinstance(getattr(parent, "intermediate_act_fn", None), GELUActivation):
        # The kernel applies it while the products are still in registers.
        kernel.gelu, parent.intermediate_act_fn = True, nn.Identity()
    for part, own in enumerate(names):
        setattr(parent, own, Int8Linear(kernel, part))


@contextmanager
def measuring_ranges(model: TagAndCorrectModel) -> Iterator[None]:
    """Store in the model the range of what its wide layers are given inside this block."""
    layers = model.wide_layers().values()
    ranges = {layer: torch.zeros(2, layer.in_features, device=model.device) for layer in layers}

    lock = Lock()

    def record(layer: Any, inputs: tuple[Tensor]) -> None:
        rows = inputs[0].flatten(0, -2)
        with lock:
            low, high = ranges[layer]
            ranges[layer] = torch.stack([low.minimum(rows.amin(0)), high.maximum(rows.amax(0))])

    hooks = [layer.register_forward_pre_hook(record) for layer in layers]
    try:
        yield
    finally:
        for hook in hooks:
            hook.remove()
    model.register_buffer("input_ranges", torch.cat(list(ranges.values()), dim=1))
    model.config.has_input_ranges = True
