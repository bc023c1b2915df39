"""Rows encoded once into batches, as a small model trains faster than rows are encoded."""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from random import Random

import numpy as np

from tag_and_correct import TagAndCorrectConfig
from tag_and_correct.data.rows import Row
from tag_and_correct.training.targets import Targets

# Arrays, since tensors would pass between processes through scarce shared memory.
Batch = dict[str, np.ndarray]
_BATCHES_SORTED_TOGETHER = 8


def encode(rows: Sequence[Row], targets: Targets, size: int, workers: int = 1) -> list[Batch]:
    """Batches of `size` rows of like length."""
    stride = size * _BATCHES_SORTED_TOGETHER
    pools = [rows[start : start + stride] for start in range(0, len(rows), stride)]
    encode_pool = partial(_encode_pool, targets, size)
    with ProcessPoolExecutor(workers) as processes:
        encoded = (processes.map if workers > 1 else map)(encode_pool, pools)
        return [batch for pool in encoded for batch in pool]


def _encode_pool(targets: Targets, size: int, rows: Sequence[Row]) -> list[Batch]:
    rng = Random(0)
    examples = [example for row in rows if (example := targets.encode(row, rng))]
    examples.sort(key=lambda example: len(example["window"].input_ids))
    batches = (targets.collate(examples[at : at + size]) for at in range(0, len(examples), size))
    return [{name: ids.int().numpy() for name, ids in batch.items()} for batch in batches]


def without_roles(batch: Batch, config: TagAndCorrectConfig) -> Batch:
    """The batch with its semantic tags, such as `S-B`, cut down to the plain ones of `config`."""
    semantic = TagAndCorrectConfig(max_arguments=config.max_arguments).tag_names
    plain = np.array([config.tag_names.index(name[-1]) for name in semantic], dtype=np.int32)
    tags = batch["tag_labels"]
    return batch | {"tag_labels": np.where(tags < 0, tags, plain[tags.clip(0)])}
