"""The fast path on a CPU: the model's wide matrices in 8-bit integers, through oneDNN.

Each input channel has a fixed range, measured at the end of training. So a row's result does not
depend on its batch, and no time goes on finding ranges.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.activations import GELUActivation

from .hardware import cpu_has_bf16
from .model import TagAndCorrectModel
from .model.backbone import rounded_up

# How much of the difference between the channels' ranges is moved into the weights (SmoothQuant).
_SMOOTHING = 0.8
_ATTENTION_INPUTS = (".self.query", ".self.key", ".self.value", ".q_lin", ".k_lin", ".v_lin")


class Int8Linear(nn.Module):
    """Keeps the float weights too, for saving, for training and for other devices."""

    def __init__(self, layer: nn.Linear, ranges: Tensor) -> None:
        super().__init__()
        self.output_dtype = torch.float32
        self.gelu = False
        self.weight, self.bias, self.ranges = layer.weight, layer.bias, ranges

    def __getstate__(self) -> dict[str, Any]:
        # oneDNN's packed weights cannot be copied to another process.
        return {name: value for name, value in vars(self).items() if name != "_quantised"}

    @cached_property
    def _quantised(self) -> tuple[Tensor, Tensor, tuple[Tensor, ...]]:
        """The scale and shift that take inputs to 0..255, and the kernel's constant arguments."""
        low, high = self.ranges
        weight, width = self.weight.detach(), (high - low).clamp(min=1e-3)
        step = width**_SMOOTHING / weight.abs().amax(0).clamp(min=1e-5) ** (1 - _SMOOTHING)
        step = step * (width / step).max() / 255
        # A whole number, so that zero, which most of a feed-forward block's values are, is exact.
        zero = (127.5 - (low + high) / 2 / step).round()
        weight = weight * step
        scales = weight.abs().amax(1).clamp(min=1e-12) / 127
        integers = weight.div_(scales[:, None]).round_()
        bias = (0 if self.bias is None else self.bias.detach()) - scales * (integers @ zero)
        packed = torch.ops.onednn.qlinear_prepack(integers.to(torch.int8), None)
        # The half makes the cast to an integer round.
        return 1 / step, zero + 0.5, (packed, scales, torch.zeros_like(scales).long(), bias)

    def forward(self, states: Tensor) -> Tensor:
        if torch.is_grad_enabled() or not states.is_cpu:
            vars(self).pop("_quantised", None)
            products = functional.linear(states, self.weight, self.bias)
            return functional.gelu(products) if self.gelu else products
        scale, shift, constants = self._quantised
        rows = states.reshape(-1, states.shape[-1])
        count = len(rows)
        integers = torch.empty(rounded_up(count), rows.shape[1], dtype=torch.uint8)
        # The cast from floats to 16 bits is vectorised, and that to 8 is not.
        integers[:count] = torch.addcmul(shift, rows, scale).clamp_(0, 255).to(torch.int16)
        activation = ("gelu", [], "none") if self.gelu else ("none", [], "")
        products = torch.ops.onednn.qlinear_pointwise.default(
            integers, 1.0, 0, *constants, 1.0, 0, self.output_dtype, *activation
        )
        return products[:count].view(*states.shape[:-1], -1)


def use_int8(model: TagAndCorrectModel) -> None:
    layers = model.wide_layers()
    widths = [layer.in_features for layer in layers.values()]
    ranges = model.get_buffer("input_ranges").split(widths, dim=1)
    for (name, layer), own in zip(layers.items(), ranges, strict=True):
        # A layer that never ran while the ranges were measured stays as it is.
        if not own.any():
            continue
        fast, parent = Int8Linear(layer, own), model.get_submodule(name.rpartition(".")[0])
        if name.endswith(_ATTENTION_INPUTS) and cpu_has_bf16():
            fast.output_dtype = torch.bfloat16
        if isinstance(getattr(parent, "intermediate_act_fn", None), GELUActivation):
            # The kernel applies it while the products are still in registers.
            fast.gelu, parent.intermediate_act_fn = True, nn.Identity()
        model.set_submodule(name, fast)


@contextmanager
def measuring_ranges(model: TagAndCorrectModel) -> Iterator[None]:
    """Store in the model the range of what its wide layers are given inside this block."""
    layers = model.wide_layers().values()
    ranges = {layer: torch.zeros(2, layer.in_features, device=model.device) for layer in layers}

    def record(layer: Any, inputs: tuple[Tensor]) -> None:
        low, high = ranges[layer]
        rows = inputs[0].flatten(0, -2)
        ranges[layer] = torch.stack([low.minimum(rows.amin(0)), high.maximum(rows.amax(0))])

    hooks = [layer.register_forward_pre_hook(record) for layer in layers]
    try:
        yield
    finally:
        for hook in hooks:
            hook.remove()
    model.register_buffer("input_ranges", torch.cat(list(ranges.values()), dim=1))
    model.config.has_input_ranges = True
