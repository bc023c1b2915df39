"""What this machine computes fast."""

import torch


def cpu_has_bf16() -> bool:
    """Elsewhere bfloat16 is emulated, and slower than float32."""
    return torch.cpu._is_avx512_bf16_supported()
