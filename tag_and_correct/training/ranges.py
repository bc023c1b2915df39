"""Keeping a fine-tuned model in 8 bits, where its own rows are too few or too alike to go by."""

import logging
from collections.abc import Sequence

import torch
from torch import Tensor

from ..data.rows import Row
from ..evaluation.scoring import predict
from ..extractor import Extractor
from ..int8 import measuring_ranges
from ..model import TagAndCorrectModel
from .calibration import measure_ranges

logger = logging.getLogger(__name__)


def take_ranges(model: TagAndCorrectModel) -> Tensor | None:
    """Remove the ranges from a model that is about to be trained."""
    if not model.config.has_input_ranges:
        return None
    ranges = model.get_buffer("input_ranges")
    delattr(model, "input_ranges")
    model.config.has_input_ranges = False
    return ranges


def renew_ranges(extractor: Extractor, rows: Sequence[Row], inherited: Tensor | None) -> None:
    """Measure the ranges on `rows`, and never make them narrower than those `inherited`."""
    model = extractor.model
    measure_ranges(extractor, rows)
    if inherited is not None:
        if not model.config.has_input_ranges:
            with measuring_ranges(model):
                predict(extractor, rows)
        both = torch.stack([model.get_buffer("input_ranges"), inherited.to(model.device)])
        model.register_buffer("input_ranges", torch.stack([both[:, 0].amin(0), both[:, 1].amax(0)]))
    elif not model.config.has_input_ranges:
        logger.info("too few rows to measure input ranges on: a CPU will run this model in floats")
