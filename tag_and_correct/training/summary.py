"""The record of a run that its checkpoint keeps, and that the model card is written from."""

from pathlib import Path
from typing import Any

from transformers import TrainingArguments

from ..checkpoints import BUNDLED_CHECKPOINT
from .arguments import Recipe
from .corpus import Split

Scores = dict[str, dict[str, float]]
"""For each validation set, each measure."""


def summary(
    recipe: Recipe, args: TrainingArguments, split: Split, steps: int, before: Scores, after: Scores
) -> dict[str, Any]:
    """It gets published, so files and folders go by their names alone."""
    source = recipe.model or recipe.encoder
    on_hub = source and not Path(source).exists()
    if source == BUNDLED_CHECKPOINT:
        start = "the checkpoint that comes with the package"
    else:
        start = f"`{source if on_hub else Path(source).name}`" if source else "random weights"
    batch = args.train_batch_size * args.gradient_accumulation_steps * args.world_size
    return {
        "start": start,
        "base_model": source if on_hub else None,
        "rows": {Path(path).name: len(rows) for path, rows in split.kept.items()},
        "settings": {
            "steps": steps,
            "batch size": batch,
            "processes": args.world_size,
            "learning rate": args.learning_rate,
            "seed": args.seed,
        },
        "scores_before": before,
        "scores": after,
    }
