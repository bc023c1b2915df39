"""What this machine computes fast."""

import os
from contextlib import AbstractContextManager
from functools import cache, partial

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel


def cpu_has_bf16() -> bool:
    """Elsewhere bfloat16 is emulated, and slower than float32."""
    return torch.cpu._is_avx512_bf16_supported()


def cpu_has_int8() -> bool:
    """Without these instructions, sums of 8-bit products can overflow."""
    features = torch.cpu.get_capabilities()
    return torch.backends.mkldnn.is_available() and any(
        features.get(name) for name in ("avx512_vnni", "avx_vnni")
    )


def default_device() -> torch.device:
    """Under a launcher, each process takes its own GPU."""
    if torch.cuda.is_available():
        rank = int(os.environ.get("LOCAL_RANK", torch.cuda.current_device()))
        return torch.device("cuda", rank % torch.cuda.device_count())
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


@cache
def use_one_thread_after_fork() -> None:
    """A forked process, as in `datasets.map`, would wait for ever for its parent's threads."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))


def attention_for_any_shape() -> AbstractContextManager:
    """Leave out cuDNN's attention, which plans anew for each shape, and so for most batches."""
    return sdpa_kernel(
        [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    )
