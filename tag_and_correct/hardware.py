"""What this machine computes fast."""

from contextlib import AbstractContextManager

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel


def cpu_has_bf16() -> bool:
    """Elsewhere bfloat16 is emulated, and slower than float32."""
    return torch.cpu._is_avx512_bf16_supported()


def attention_for_any_shape() -> AbstractContextManager:
    """Leave out cuDNN's attention, which plans anew for each shape, and so for most batches."""
    return sdpa_kernel(
        [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    )
