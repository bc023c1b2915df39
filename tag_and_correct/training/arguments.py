"""The options of a training run, beside the usual `TrainingArguments`."""

import argparse
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from transformers import HfArgumentParser, TrainingArguments

from ..checkpoints import BUNDLED_CHECKPOINT
from ..errors import InputError
from ..files import parse_record, read_text
from ..hardware import cpu_has_bf16

_WITHOUT_PRESET = {
    "freeze_word_embeddings": True,
    "warmup_steps": 0.06,
    "save_steps": 200,
    "save_total_limit": 2,
    "logging_steps": 20,
}


def _help(text: str) -> dict[str, Any]:
    return {"help": text}


@dataclass
class Recipe:
    train_files: list[str] = field(metadata=_help("rows from `derive`, or a corpus that it reads"))
    validation_files: list[str] = field(
        default_factory=list, metadata=_help("rows to score and calibrate on")
    )
    model: str | None = field(
        default=None,
        metadata=_help("the checkpoint to fine-tune (the bundled one)")
        | {"aliases": ["--model_name_or_path"]},
    )
    preset: str | None = field(
        default=None, metadata=_help("a folder with config.json and training_args.json")
    )
    encoder: str | None = field(default=None, metadata=_help("a pretrained encoder's folder or id"))
    repeats: list[float] = field(
        default_factory=list, metadata=_help("how often an epoch shows each file's rows (1)")
    )
    validation_fraction: float | None = field(
        default=None, metadata=_help("the articles held out (0.1; 0.03 with a preset)")
    )
    max_validation_rows: int = field(default=3000, metadata=_help("the most scored of each file"))
    vary: bool = field(default=True, metadata=_help("vary the questions' and passages' form"))
    unanswerable_rate: float = field(default=0.2, metadata=_help("rows shown without the answer"))
    teacher: str | None = field(default=None, metadata=_help("a span reader to distil"))
    taught_files: list[str] = field(
        default_factory=list, metadata=_help("those of --train_files that the teacher reads (all)")
    )
    calibration_files: list[str] = field(
        default_factory=list, metadata=_help("those that the score is calibrated on (all)")
    )
    freeze_word_embeddings: bool = False
    tuples_only: bool = field(
        default=False, metadata=_help("train only what writes tuples, and keep the short answers")
    )
    new_layer_speedup: float = field(
        default=1.0, metadata=_help("multiplies the learning rate outside the pretrained encoder")
    )

    def __post_init__(self) -> None:
        if self.model and (self.preset or self.encoder):
            raise InputError(
                "--model fine-tunes a checkpoint, so it takes no --preset or --encoder"
            )
        if not (self.model or self.preset or self.encoder):
            self.model = BUNDLED_CHECKPOINT
        if self.tuples_only and (self.teacher or not self.model):
            raise InputError("--tuples_only takes no --preset, --encoder or --teacher")
        if self.validation_fraction is None:
            self.validation_fraction = 0 if self.validation_files else 0.03 if self.preset else 0.1
        if not 0 <= self.validation_fraction < 1:
            raise InputError("--validation_fraction must be at least 0 and less than 1")
        self.repeats = self.repeats or [1.0] * len(self.train_files)
        if not set(self.taught_files) <= set(self.train_files):
            raise InputError("--taught_files must be among --train_files")
        if not set(self.calibration_files) <= {*self.train_files, *self.validation_files}:
            raise InputError("--calibration_files must be among the training or validation files")
        if len(self.repeats) != len(self.train_files):
            raise InputError("--repeats needs one number for each of --train_files")


def parse_arguments(argv: Sequence[str] | None) -> tuple[Recipe, TrainingArguments]:
    """The preset's `training_args.json` gives the defaults, and the command line overrides them."""
    first = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    first.add_argument("--preset", type=Path)
    first.add_argument("--encoder")
    start = first.parse_known_args(argv)[0]
    parser = HfArgumentParser([Recipe, TrainingArguments], prog="tag_and_correct.train")  # type: ignore[list-item]
    on_gpu = torch.cuda.is_available()
    parser.set_defaults(
        use_cpu=not on_gpu,
        bf16=torch.cuda.is_bf16_supported() if on_gpu else cpu_has_bf16(),
        dataloader_pin_memory=on_gpu,
        remove_unused_columns=False,
        train_sampling_strategy="group_by_length",
        hub_strategy="end",
    )
    if start.preset:
        parser.set_defaults(**parse_record(read_text(start.preset / "training_args.json")))
    else:
        parser.set_defaults(**_WITHOUT_PRESET, new_layer_speedup=8.0 if start.encoder else 1.0)
    try:
        recipe, training = parser.parse_args_into_dataclasses(argv)
    except ValueError as error:
        raise InputError(str(error).partition("\n")[0]) from error
    if training.hub_token:
        # The Trainer pickles its arguments into the output folder, which may be published.
        os.environ["HF_TOKEN"], training.hub_token = training.hub_token, None
    return recipe, training
