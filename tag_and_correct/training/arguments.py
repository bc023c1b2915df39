"""The options of a training run, beside the usual `TrainingArguments`."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import torch
from transformers import HfArgumentParser, TrainingArguments

from ..errors import InputError
from ..files import parse_record, read_text
from ..hardware import cpu_has_bf16


def _help(text: str) -> dict[str, str]:
    return {"help": text}


@dataclass
class Recipe:
    train_files: list[str] = field(metadata=_help("rows from `derive`, or a corpus that it reads"))
    preset: str = field(metadata=_help("a folder with config.json and training_args.json"))
    encoder: str | None = field(default=None, metadata=_help("a pretrained encoder's folder or id"))
    repeats: list[float] = field(
        default_factory=list, metadata=_help("how often an epoch shows each file's rows (1)")
    )
    validation_fraction: float = field(default=0.03, metadata=_help("the articles held out"))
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
    new_layer_speedup: float = field(
        default=1.0, metadata=_help("multiplies the learning rate outside the pretrained encoder")
    )

    def __post_init__(self) -> None:
        self.repeats = self.repeats or [1.0] * len(self.train_files)
        if not {*self.taught_files, *self.calibration_files} <= set(self.train_files):
            raise InputError("--taught_files and --calibration_files must be among --train_files")
        if len(self.repeats) != len(self.train_files):
            raise InputError("--repeats needs one number for each of --train_files")


def parse_arguments(argv: Sequence[str] | None) -> tuple[Recipe, TrainingArguments]:
    """The preset's `training_args.json` gives the defaults, and the command line overrides them."""
    first = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    first.add_argument("--preset", type=Path)
    preset = first.parse_known_args(argv)[0].preset
    parser = HfArgumentParser([Recipe, TrainingArguments], prog="tag_and_correct.train")  # type: ignore[list-item]
    on_gpu = torch.cuda.is_available()
    parser.set_defaults(
        use_cpu=not on_gpu,
        bf16=torch.cuda.is_bf16_supported() if on_gpu else cpu_has_bf16(),
        dataloader_pin_memory=on_gpu,
        remove_unused_columns=False,
        train_sampling_strategy="group_by_length",
    )
    if preset:
        parser.set_defaults(**parse_record(read_text(preset / "training_args.json")))
    recipe, training = parser.parse_args_into_dataclasses(argv)
    return recipe, training
