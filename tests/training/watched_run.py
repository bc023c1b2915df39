"""The training command, noting each process's weights at the end, or killed at a given step."""

import os
import signal
from pathlib import Path

import torch

from tag_and_correct import train
from tag_and_correct.training.trainer import TagAndCorrectTrainer

step, save = TagAndCorrectTrainer.training_step, TagAndCorrectTrainer.save_metrics


def step_or_die(trainer, *arguments):
    if str(trainer.state.global_step) == os.environ.get("KILL_AT_STEP"):
        os.kill(os.getpid(), signal.SIGKILL)
    return step(trainer, *arguments)


def save_with_weights(trainer, *arguments, **options):
    seen = {"world": torch.distributed.get_world_size(), "weights": trainer.model.state_dict()}
    torch.save(seen, Path(trainer.args.output_dir) / f"rank-{trainer.args.process_index}.pt")
    save(trainer, *arguments, **options)


TagAndCorrectTrainer.training_step = step_or_die
TagAndCorrectTrainer.save_metrics = save_with_weights
raise SystemExit(train.main())
