"""Putting a loaded model on the fast path."""

from typing import Any

import torch
from torch import nn

from ..hardware import cpu_has_int8
from ..model import TagAndCorrectModel
from ..model.backbone import layers_of
from .forwards import EncoderLayerForward, Int8Forward
from .kernel import Kernel


def suits_int8(model: TagAndCorrectModel, device: torch.device) -> bool:
    return device.type == "cpu" and model.config.has_input_ranges and cpu_has_int8()


def use_int8(model: TagAndCorrectModel) -> None:
    linears: list[Any] = list(model.wide_layers().values())
    stored = model.get_buffer("input_ranges").split([own.in_features for own in linears], dim=1)
    # A layer that never ran while the ranges were measured stays as it is.
    ranges = {
        linear: own
        for linear, own in zip(linears, stored, strict=True)
        if own.any() and linear.bias is not None
    }
    for linear, own in ranges.items():
        linear.forward = Int8Forward(linear, [Kernel([linear], own)])
    backbone: Any = model.encoder.backbone
    for layer in filter(EncoderLayerForward.suits, layers_of(backbone)):
        layer.forward = EncoderLayerForward(layer, backbone.config.num_attention_heads, ranges)


def uses_int8(model: nn.Module) -> bool:
    return any(isinstance(module.forward, Int8Forward) for module in model.modules())
