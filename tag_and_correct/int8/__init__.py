"""The fast path on a CPU: the model's wide matrices in 8-bit integers.

Each input channel has a fixed range, measured at the end of training. So a row's result does not
depend on its batch, and no time goes on finding ranges.
"""

from .switching import suits_int8, use_int8, uses_int8

__all__ = ["suits_int8", "use_int8", "uses_int8"]
