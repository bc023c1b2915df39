"""One training run, from files of rows to a saved and perhaps published checkpoint."""

import logging
from functools import partial
from pathlib import Path
from random import Random

import torch
from transformers import TrainingArguments, set_seed
from transformers.dynamic_module_utils import custom_object_save
from transformers.trainer_utils import IntervalStrategy

from ..checkpoints import load_checkpoint
from ..data.rows import Row
from ..errors import InputError
from ..extractor import Extractor
from ..hardware import attention_for_any_shape
from ..int8 import suits_int8, use_int8
from ..model import TagAndCorrectModel, TagAndCorrectProcessor
from ..model.card import model_card
from ..model.configuration import FORMAT_VERSION
from ..model.pretrained_tagger import PretrainedTagger
from .answers import answered_by_model, answered_by_rule, lacks_answer
from .arguments import Recipe
from .building import Built, starting_point
from .calibration import calibrate
from .corpus import Corpus, Split, set_name
from .examples import Examples
from .ranges import renew_ranges, take_ranges
from .resuming import resume_point
from .summary import summary
from .targets import Targets
from .teacher import Teacher, TeacherInputs
from .trainer import TagAndCorrectTrainer, score_sets

logger = logging.getLogger(__name__)


def train(recipe: Recipe, args: TrainingArguments) -> dict[str, float]:
    """Train, or resume from the last state in the output folder. Returns the validation scores."""
    set_seed(args.seed)
    corpus = Corpus(recipe)
    resume = resume_point(recipe, args)
    # A resumed fine-tuning run needs its starting model again, to see the same rows.
    model, tokenizer = (
        load_checkpoint(resume)
        if resume and not recipe.model
        else starting_point(recipe, corpus.texts)
    )
    if recipe.tuples_only:
        _freeze_reading(model, args.device)
    start = Extractor(model.to(args.device), tokenizer)
    with attention_for_any_shape():
        complete = partial(_with_answers, start, trained=bool(recipe.model))
        split = corpus.split(start.processor, complete, Random(args.seed))
        before = score_sets(start, split.validation) if recipe.model else {}
        inherited = take_ranges(model)
        model.config.format_version = FORMAT_VERSION
        trainer = _trainer(recipe, args, (model, tokenizer), split)
        trainer.train(resume_from_checkpoint=resume)
        _measure(trainer.extractor(), recipe, split, inherited)
        # As an internal call, it does not push: the scores are still to come.
        trainer.save_model(_internal_call=True)
        scores = trainer.evaluate() if split.validation else {}
    steps = trainer.state.global_step
    model.config.training_run = summary(recipe, args, split, steps, before, trainer.scores)
    for name, measures in trainer.scores.items():
        for measure, value in measures.items():
            earlier = f" (before: {before[name][measure]})" if before else ""
            logger.info("%s: %s %s%s", name, measure, value, earlier)
    trainer.save_metrics("eval", scores, combined=False)
    _publish(trainer)
    return scores


def _freeze_reading(model: TagAndCorrectModel, device: torch.device) -> None:
    if not isinstance(model.encoder, PretrainedTagger):
        raise InputError("--tuples_only needs a model with a pretrained encoder")
    model.encoder.freeze_reading()
    # What needs no gradient runs in 8 bits, as it will for users.
    if suits_int8(model, device):
        use_int8(model)


def _with_answers(start: Extractor, rows: list[Row], *, trained: bool) -> list[Row]:
    config = start.model.config
    lacking = list(filter(lacks_answer, rows))
    if not (lacking and config.copies):
        return rows
    logger.info("%d rows have no short answer, and get one from within their tuple", len(lacking))
    if trained:
        answered = iter(answered_by_model(lacking, start))
    else:
        answered = (answered_by_rule(row, config.glue_words) for row in lacking)
    return [next(answered) if lacks_answer(row) else row for row in rows]


def _trainer(
    recipe: Recipe, args: TrainingArguments, built: Built, split: Split
) -> TagAndCorrectTrainer:
    model, tokenizer = built
    if recipe.freeze_word_embeddings:
        model.get_input_embeddings().requires_grad_(False)
    if args.activation_checkpointing and not model.config.copies:
        raise InputError("only a pretrained encoder's layers can be checkpointed")
    if not split.validation:
        logger.warning(
            "no row fell to the validation part, so there will be no scores and no calibration: "
            "raise --validation_fraction, or give --validation_files"
        )
        args.eval_strategy = IntervalStrategy.NO
    teacher, targets = None, Targets(TagAndCorrectProcessor(tokenizer, model.config))
    if recipe.teacher and model.config.copies:
        dtype = torch.bfloat16 if args.bf16 else torch.float32
        teacher = Teacher(recipe.teacher, args.device, dtype)
        targets.teacher = TeacherInputs(recipe.teacher)
    taught = recipe.taught_files or recipe.train_files
    if args.push_to_hub and args.should_save:
        # The Trainer's pushes along the way take only weights and configs from each saved state.
        custom_object_save(model, str(args.output_dir))
    return TagAndCorrectTrainer(
        model=model,
        args=args,
        processing_class=tokenizer,
        data_collator=targets.collate,
        train_dataset=Examples(
            split.shown,
            targets,
            seed=args.seed,
            vary=recipe.vary,
            tuples_only=recipe.tuples_only,
            unanswerable_rate=recipe.unanswerable_rate,
            taught=[row for path in taught for row in split.kept[path]],
        ),
        eval_dataset=split.validation,
        new_layer_speedup=recipe.new_layer_speedup,
        teacher=teacher,
    )


def _measure(
    extractor: Extractor, recipe: Recipe, split: Split, inherited: torch.Tensor | None
) -> None:
    if not extractor.model.config.copies:
        return
    if not recipe.tuples_only:
        names = dict.fromkeys(map(set_name, recipe.calibration_files)) or split.validation
        calibrate(extractor, [row for name in names for row in split.validation.get(name, ())])
    renew_ranges(extractor, list({id(row): row for row in split.shown}.values()), inherited)


def _publish(trainer: TagAndCorrectTrainer) -> None:
    """The push takes the checkpoint alone, without the folder's record of local paths."""
    args, extractor = trainer.args, trainer.extractor()
    folder, config = Path(str(args.output_dir)), extractor.model.config
    if args.should_save:
        config.save_pretrained(folder)
        model_card(config, trainer.hub_model_id or folder.resolve().name).save(folder / "README.md")
    if args.push_to_hub and trainer.is_world_process_zero():
        assert trainer.hub_model_id
        extractor.push_to_hub(
            trainer.hub_model_id, commit_message="End of training", revision=args.hub_revision
        )
