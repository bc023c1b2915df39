"""Measuring the ranges of the wide layers' inputs, which let a checkpoint run in 8 bits."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from random import Random
from threading import Lock
from typing import Any

import torch
from torch import Tensor

from ..data.rows import Row
from ..evaluation.scoring import predict
from ..extractor import Extractor
from ..model import TagAndCorrectModel
from .variation import restyle

logger = logging.getLogger(__name__)
# With fewer rows, the ranges would be too narrow for new text.
_FEWEST_ROWS, _MOST_ROWS = 200, 600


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
    if len(rows) < _FEWEST_ROWS and inherited is None:
        logger.info("too few rows to measure input ranges on: a CPU will run this model in floats")
        return
    rng = Random(0)
    sample = rng.sample(rows, min(len(rows), _MOST_ROWS))
    varied = (restyle(row, rng) for row in sample if len(row.question) < 100)
    ranges = _ranges_on(extractor, [*varied, *sample[:_FEWEST_ROWS]])
    if inherited is not None:
        ranges = _widened(ranges, inherited.to(ranges.device))
    extractor.model.register_buffer("input_ranges", ranges)
    extractor.model.config.has_input_ranges = True


def _ranges_on(extractor: Extractor, rows: Sequence[Row]) -> Tensor:
    model, lock = extractor.model, Lock()
    layers = model.wide_layers().values()
    ranges = {layer: torch.zeros(2, layer.in_features, device=model.device) for layer in layers}

    def record(layer: Any, inputs: tuple[Tensor]) -> None:
        with lock:
            ranges[layer] = _widened(ranges[layer], inputs[0].flatten(0, -2))

    with ExitStack() as hooks:
        for layer in layers:
            hooks.enter_context(layer.register_forward_pre_hook(record))
        predict(extractor, rows)
    return torch.cat(list(ranges.values()), dim=1)


def _widened(ranges: Tensor, rows: Tensor) -> Tensor:
    return torch.stack([ranges[0].minimum(rows.amin(0)), ranges[1].maximum(rows.amax(0))])
