"""The transformers Trainer, with this model's validation scores and two learning rates."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch.utils.data import Sampler
from transformers import Trainer

from ..data.rows import Row
from ..evaluation.scoring import score_rows
from ..extractor import Extractor
from .examples import EpochOrder
from .summary import Scores
from .teacher import Teacher

# As much as the labelled answer.
_TEACHER_WEIGHT = 1.0


def score_sets(extractor: Extractor, sets: Mapping[str, Sequence[Row]]) -> Scores:
    return {
        name: {measure: round(value, 2) for measure, value in score_rows(extractor, rows).items()}
        for name, rows in sets.items()
    }


class TagAndCorrectTrainer(Trainer):
    """`eval_dataset` maps names to rows, which are scored as users would get them."""

    def __init__(
        self, *, new_layer_speedup: float, teacher: Teacher | None, **arguments: Any
    ) -> None:
        super().__init__(**arguments)
        self.scores: Scores = {}
        self.teacher = teacher
        self.new_layer_speedup = new_layer_speedup

    def extractor(self) -> Extractor:
        tokenizer: Any = self.processing_class
        return Extractor(self.accelerator.unwrap_model(self.model), tokenizer)

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        taught = {name: inputs.pop(name) for name in list(inputs) if name.startswith("teacher_")}
        output = model(**inputs)
        loss = output.loss
        if self.teacher and taught:
            weight = self.accelerator.unwrap_model(model).config.answer_loss_weight
            summed = self.teacher.loss(output.span_logits, inputs["answer_positions"], taught)
            loss = loss + weight * _TEACHER_WEIGHT * summed / len(output.span_logits)
        return (loss, output) if return_outputs else loss

    def evaluate(
        self, eval_dataset: Any = None, ignore_keys: Any = None, metric_key_prefix: str = "eval"
    ) -> dict[str, float]:
        sets: Mapping[str, Sequence[Row]] = eval_dataset or self.eval_dataset or {}  # type: ignore[assignment]
        self.scores = score_sets(self.extractor(), sets)
        metrics = {
            f"{metric_key_prefix}_{name}_{measure}": value
            for name, measures in self.scores.items()
            for measure, value in measures.items()
        }
        self.log(dict(metrics))
        self.control = self.callback_handler.on_evaluate(
            self.args, self.state, self.control, metrics
        )
        return metrics

    def create_optimizer(self, model: Any = None) -> torch.optim.Optimizer:
        """Layers that start from nothing need larger steps than a pretrained encoder bears."""
        model = self.model if model is None else model
        if self.optimizer is None:
            decayed = set(self.get_decay_parameter_names(model))
            groups: dict[tuple[float, float], list[torch.Tensor]] = {}
            for name, parameter in model.named_parameters():
                speedup = 1 if "backbone." in name else self.new_layer_speedup
                rates = (
                    self.args.learning_rate * speedup,
                    self.args.weight_decay * (name in decayed),
                )
                if parameter.requires_grad:
                    groups.setdefault(rates, []).append(parameter)
            optimizer, settings = self.get_optimizer_cls_and_kwargs(self.args, model)
            self.optimizer = optimizer(
                [
                    {"params": p, "lr": lr, "weight_decay": decay}
                    for (lr, decay), p in groups.items()
                ],
                **settings,
            )
        return self.optimizer

    def _run_epoch(self, *arguments: Any, **options: Any) -> Any:
        # Resumed from its last state, a finished run would take one step more.
        if self.state.global_step < self.state.max_steps:
            super()._run_epoch(*arguments, **options)

    def _get_train_sampler(self, train_dataset: Any = None) -> Sampler | None:
        args, strategy = self.args, self.args.train_sampling_strategy
        if strategy not in ("random", "group_by_length"):
            return super()._get_train_sampler(train_dataset)
        batch_size = args.train_batch_size * args.gradient_accumulation_steps * args.world_size
        examples: Any = train_dataset or self.train_dataset
        return EpochOrder(
            examples,
            lambda: int(self.state.epoch or 0),
            group_size=None if strategy == "random" else batch_size,
            workers=args.dataloader_num_workers,
        )
