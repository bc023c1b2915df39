"""Finding where a stopped run goes on, and keeping other runs out of its folder."""

import json
import logging
from dataclasses import asdict
from pathlib import Path

from transformers import TrainingArguments
from transformers.trainer import TRAINER_STATE_NAME

from ..errors import InputError
from ..files import content_hash
from .arguments import Recipe

logger = logging.getLogger(__name__)


def resume_point(recipe: Recipe, args: TrainingArguments) -> str | None:
    """The folder's last whole state, provided that it is of this recipe on these files."""
    folder = Path(str(args.output_dir))
    folder.mkdir(parents=True, exist_ok=True)
    if args.resume_from_checkpoint and str(args.resume_from_checkpoint).lower() != "true":
        if not _step(Path(str(args.resume_from_checkpoint))):
            raise InputError(f"{args.resume_from_checkpoint} holds no saved state of a run")
        return str(args.resume_from_checkpoint)
    hashes = list(map(content_hash, [*recipe.train_files, *recipe.validation_files]))
    described = asdict(recipe) | {"sha256": hashes, "seed": args.seed}
    states = {_step(state): state for state in folder.glob("checkpoint-*")}
    record = folder / "recipe.json"
    if states or (folder / "config.json").exists():
        # An earlier release recorded fewer options.
        if not record.exists() or not json.loads(record.read_text()).items() <= described.items():
            raise InputError(f"{folder} holds another run or model: choose a new --output_dir")
    elif args.should_save:
        record.write_text(json.dumps(described, indent=2))
    if not any(states):
        return None
    logger.info("resuming from %s", states[max(states)])
    return str(states[max(states)])


def _step(state: Path) -> int:
    """0 for a state whose saving was cut short. The Trainer writes this file last."""
    try:
        return json.loads((state / TRAINER_STATE_NAME).read_text())["global_step"]
    except (OSError, ValueError):
        return 0
