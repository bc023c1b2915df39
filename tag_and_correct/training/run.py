"""One training run, from files of rows to a saved checkpoint."""

import hashlib
import json
import logging
from dataclasses import asdict
from pathlib import Path
from random import Random

import torch
from transformers import TrainingArguments, set_seed
from transformers.trainer_utils import IntervalStrategy, get_last_checkpoint

from ..checkpoints import load_checkpoint
from ..data.corpora import read_corpus
from ..data.rows import Row, Skipped
from ..errors import InputError
from ..hardware import attention_for_any_shape
from ..model import TagAndCorrectConfig, TagAndCorrectProcessor
from .arguments import Recipe
from .building import Built, build_from_scratch, build_on_encoder
from .calibration import calibrate, measure_ranges
from .examples import Examples, is_validation, repeated, usable_rows
from .targets import Targets
from .teacher import Teacher, TeacherInputs
from .trainer import TagAndCorrectTrainer

logger = logging.getLogger(__name__)


def train(recipe: Recipe, args: TrainingArguments) -> dict[str, float]:
    """Train, or resume from the last state in the output folder. Returns the validation scores."""
    set_seed(args.seed)
    corpora = [list(read_corpus(path)) for path in recipe.train_files]
    resume = _resume_point(recipe, args)
    model, tokenizer = load_checkpoint(resume) if resume else _build(recipe, corpora)
    model.get_input_embeddings().requires_grad_(not recipe.freeze_word_embeddings)
    processor = TagAndCorrectProcessor(tokenizer, model.config)
    rows, validation = _split(recipe, corpora, processor, Random(args.seed))
    if not validation:
        logger.warning("no article fell to the validation part, so there will be no scores")
        args.eval_strategy = IntervalStrategy.NO
    teacher, targets = None, Targets(processor)
    if recipe.teacher and model.config.copies:
        teacher = Teacher(
            recipe.teacher, args.device, torch.bfloat16 if args.bf16 else torch.float32
        )
        targets.teacher = TeacherInputs(recipe.teacher)
    taught = (
        row
        for path, corpus in zip(recipe.train_files, corpora, strict=True)
        if path in (recipe.taught_files or recipe.train_files)
        for row in corpus
    )
    trainer = TagAndCorrectTrainer(
        model=model,
        args=args,
        processing_class=tokenizer,
        data_collator=targets.collate,
        train_dataset=Examples(
            rows,
            targets,
            seed=args.seed,
            vary=recipe.vary,
            unanswerable_rate=recipe.unanswerable_rate,
            taught=[row for row in taught if isinstance(row, Row)],
        ),
        eval_dataset=validation,
        new_layer_speedup=recipe.new_layer_speedup,
        teacher=teacher,
    )
    with attention_for_any_shape():
        trainer.train(resume_from_checkpoint=resume)
    if model.config.copies:
        names = dict.fromkeys(map(_set_name, recipe.calibration_files or recipe.train_files))
        with attention_for_any_shape():
            calibrate(trainer.extractor(), [row for n in names for row in validation.get(n, ())])
        measure_ranges(trainer.extractor(), list({id(row): row for row in rows}.values()))
    trainer.save_model()
    scores = trainer.evaluate() if validation else {}
    trainer.save_metrics("eval", scores, combined=False)
    return scores


def _build(recipe: Recipe, corpora: list[list[Row | Skipped]]) -> Built:
    config = TagAndCorrectConfig.from_pretrained(recipe.preset)
    if recipe.encoder:
        return build_on_encoder(config, recipe.encoder)
    if config.copies:
        raise InputError(f"the preset {recipe.preset} needs --encoder")
    rows = (record for corpus in corpora for record in corpus if isinstance(record, Row))
    seen = (row for row in rows if not is_validation(row, recipe.validation_fraction))
    texts = dict.fromkeys(text for r in seen for text in (r.question, r.passage, *(r.fields or ())))
    return build_from_scratch(config, texts)


def _split(
    recipe: Recipe,
    corpora: list[list[Row | Skipped]],
    processor: TagAndCorrectProcessor,
    rng: Random,
) -> tuple[list[Row], dict[str, list[Row]]]:
    training: list[Row] = []
    validation: dict[str, list[Row]] = {}
    for path, records, times in zip(recipe.train_files, corpora, recipe.repeats, strict=True):
        parts: tuple[list[Row], list[Row]] = [], []
        for row in usable_rows(path, records, processor):
            parts[is_validation(row, recipe.validation_fraction)].append(row)
        kept, held_out = parts
        logger.info("%s: %d rows to train on, %d held out", path, len(kept), len(held_out))
        training += repeated(kept, times, rng)
        if held_out:
            scored = rng.sample(held_out, min(len(held_out), recipe.max_validation_rows))
            validation.setdefault(_set_name(path), []).extend(scored)
    if not training:
        raise InputError("there is no row to train on")
    return training, validation


def _set_name(path: str) -> str:
    return Path(path).name.partition(".")[0]


def _resume_point(recipe: Recipe, args: TrainingArguments) -> str | None:
    """The folder's last saved state, provided that it is of this recipe on these files."""
    if args.resume_from_checkpoint:
        return str(args.resume_from_checkpoint)
    folder = Path(str(args.output_dir))
    folder.mkdir(parents=True, exist_ok=True)
    hashes = [hashlib.sha256(Path(path).read_bytes()).hexdigest() for path in recipe.train_files]
    described = json.dumps(asdict(recipe) | {"sha256": hashes, "seed": args.seed}, indent=2)
    record, last = folder / "recipe.json", get_last_checkpoint(folder)
    if last or (folder / "config.json").exists():
        if not record.exists() or record.read_text() != described:
            raise InputError(f"{folder} holds another run or model: choose a new --output_dir")
    elif args.should_save:
        record.write_text(described)
    if last:
        logger.info("resuming from %s", last)
    return last
