"""The one training loop of all the from-scratch systems."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any

import torch
from torch import Tensor

from tag_and_correct import TagAndCorrectModel
from tag_and_correct.hardware import attention_for_any_shape

from .batches import Batch
from .settings import Settings

logger = logging.getLogger(__name__)

Watcher = Callable[[int], bool]
"""Is told how many steps are done, and says whether to go on."""
DECAYING_SHARE = 0.3
_STEPS_PER_REPORT = 50


def train(
    name: str, model: Any, batches: Sequence[Batch], settings: Settings, watcher: Watcher | None
) -> dict[int, float]:
    """Returns the mean loss of a row since the report before, by step."""
    on_gpu = model.device.type == "cuda"
    # cuDNN's GRU gains little from 16 bits, and keeps its weights packed only without autocast.
    mixed = on_gpu and isinstance(model, TagAndCorrectModel)
    parameters = list(model.train().parameters())
    optimizer = torch.optim.Adam(parameters, betas=(0.9, 0.98), fused=True)
    losses: dict[int, float] = {}
    recent: list[Tensor] = []
    began = time.monotonic()
    for step, batch in enumerate(_epochs(batches, model.device, Random(settings.seed)), 1):
        with attention_for_any_shape(), torch.autocast("cuda", torch.bfloat16, enabled=mixed):
            loss = model(**batch).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.param_groups[0]["lr"] = _learning_rate(step, settings)
        optimizer.step()
        optimizer.zero_grad()
        recent.append(loss.detach())
        stop = (watcher and not watcher(step)) or step >= settings.steps
        if stop or step == 1 or step % _STEPS_PER_REPORT == 0:
            losses[step], recent = round(torch.stack(recent).mean().item(), 3), []
            speed = step / (time.monotonic() - began)
            logger.info("%s: step %d, loss %.2f, %.1f steps/s", name, step, losses[step], speed)
        if stop:
            break
    return losses


def _learning_rate(step: int, settings: Settings) -> float:
    """Up, level, then down to nothing."""
    falling = (settings.steps - step + 1) / (DECAYING_SHARE * settings.steps)
    return settings.learning_rate * min(step / max(settings.warmup_steps, 1), 1.0, falling)


def _epochs(
    batches: Sequence[Batch], device: torch.device, rng: Random
) -> Iterator[dict[str, Tensor]]:
    held = [{name: torch.tensor(ids, device=device) for name, ids in b.items()} for b in batches]
    while True:
        for batch in rng.sample(held, len(held)):
            yield {name: ids.long() for name, ids in batch.items()}
