"""What stands in for a module's `forward` on the fast path.

The modules and their float weights stay as they are, for saving, training and other devices.
"""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.activations import GELUActivation

from ..hardware import cpu_has_bf16
from .attention import attended, with_overrun
from .kernel import Kernel, rounded_up


class Int8Forward:
    def __init__(self, module: nn.Module, kernels: list[Kernel]) -> None:
        self.module, self.kernels = module, kernels

    def __call__(self, states: Tensor, *context: Any, **options: Any) -> Tensor:
        if states.is_cpu and not torch.is_grad_enabled():
            return self.in_int8(states, *context, **options)
        # The weights may be about to change.
        for kernel in self.kernels:
            kernel.forget_weights()
        return type(self.module).forward(self.module, states, *context, **options)

    def in_int8(self, states: Tensor, *context: Any, **options: Any) -> Tensor:
        """For a linear layer."""
        return self.kernels[0](states)


class EncoderLayerForward(Int8Forward):
    """A layer of BERT's shape, on packed rows, in fewer torch calls than transformers makes."""

    def __init__(self, layer: nn.Module, heads: int, ranges: Mapping[nn.Linear, Tensor]) -> None:
        *projections, output, widen, narrow = _parts(layer, nn.Linear)
        dtype = torch.bfloat16 if cpu_has_bf16() else torch.float32
        kernels = [
            Kernel(projections, ranges[projections[0]], output_dtype=dtype),
            Kernel([output], ranges[output]),
            Kernel([widen], ranges[widen], gelu=True),
            Kernel([narrow], ranges[narrow]),
        ]
        super().__init__(layer, kernels)
        self.heads, self.norms = heads, _parts(layer, nn.LayerNorm)

    @staticmethod
    def suits(layer: nn.Module) -> bool:
        return len(_parts(layer, nn.Linear)) == 6 and bool(_parts(layer, GELUActivation))

    def in_int8(self, states: Tensor, *context: Any, **options: Any) -> Tensor:
        if "row_lengths" not in options:
            return type(self.module).forward(self.module, states, *context, **options)
        lengths, (project, output, widen, narrow) = options["row_lengths"], self.kernels
        size = rounded_up(sum(lengths[:-1]) + with_overrun(lengths[-1]))
        if spare := size - states.shape[1]:
            states = functional.pad(states, (0, 0, 0, spare))
        mixed = attended(project(states).view(size, 3, self.heads, -1), lengths)
        states = self.norms[0].forward(output(mixed).add_(states))
        return self.norms[1].forward(narrow(widen(states)).add_(states))


def _parts(layer: nn.Module, kind: type) -> list[Any]:
    """Each encoder has its own names for them, and the same order."""
    return [module for module in layer.modules() if isinstance(module, kind)]
