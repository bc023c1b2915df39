"""`pipeline("question-aware-open-ie")`, called as the removed `question-answering` one was."""

import warnings
from collections.abc import Iterable, Mapping, Sized
from copy import deepcopy
from typing import Any, NamedTuple

import torch
from torch.utils.data import Dataset, IterableDataset
from transformers import Pipeline

from .assertions import Assertion
from .errors import InputError
from .extractor import Extractor
from .int8 import uses_int8
from .model import TagAndCorrectModel
from .model.publishing import Publishing

Answers = dict[str, Any] | list[dict[str, Any]]

_DEFAULTS = {
    "top_k": 1,
    "handle_impossible_answer": True,
    "threshold": None,
    "max_answer_len": None,
    "num_beams": 1,
    "tagging_only": False,
}
# Passages are read whole, questions are never cut, words stay whole and batches size themselves.
_NEEDLESS = {"doc_stride", "max_seq_len", "max_question_len", "align_to_words", "padding"}
_NEEDLESS |= {"batch_size", "num_workers"}
# `pipeline()` hands these on after it has used them.
_FOR_LOADING = {"local_files_only", "torch_dtype"}


class _Pair(NamedTuple):
    question: Any
    context: Any


class QuestionAwareOpenIEPipeline(Pipeline, Publishing):
    """Gives `score`, `start`, `end` and `answer`, and beside them the tuple.

    `Extractor` batches across inputs and windows, so all the work is its own, in `_forward`.
    """

    _load_tokenizer: Any = True
    _load_processor: Any = False
    _load_image_processor = _load_video_processor = _load_feature_extractor = _load_processor

    def __init__(self, model: Any, *, keywords: bool | None = None, **options: Any) -> None:
        if not isinstance(model, TagAndCorrectModel):
            raise InputError(
                f"{model.name_or_path or type(model).__name__!r} is not a tag-and-correct "
                "checkpoint: leave out `model` for the bundled one"
            )
        dtype = options.get("dtype") if model.dtype == torch.float32 else model.dtype
        is_ready = uses_int8(model)
        # The fast paths change the model, which may be one that the caller goes on using.
        super().__init__(deepcopy(model).float(), **options)
        parts: Any = self.model, self.tokenizer
        self.extractor = Extractor.on_device(
            *parts,
            device=self.device,
            dtype=dtype if isinstance(dtype, torch.dtype) else torch.float32 if is_ready else None,
            keywords=keywords,
        )

    def __call__(self, *inputs: Any, **options: Any) -> Any:
        """One pair gives its answers, and a list or a `datasets.Dataset` a list of those.

        Generators and torch datasets give an iterator. The answers to a pair are a dict, or with
        `top_k` above 1 a list of dicts.
        """
        pairs = _pairs(inputs, options)
        options = _DEFAULTS | self._forward_params | self._sanitize_parameters(**options)[1]
        if isinstance(pairs, Mapping | _Pair):
            return next(self._forward([pairs], **options))
        results = self._forward(self.preprocess(pairs), **options)
        is_lazy = isinstance(pairs, Dataset) or not isinstance(pairs, Sized)
        return results if is_lazy else list(results)

    def save_pretrained(self, save_directory: Any, **options: Any) -> None:
        """An ordinary checkpoint. This class needs the package, so it is no remote code."""
        self.extractor.save_pretrained(save_directory, **options)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        if "topk" in options:
            options["top_k"] = options.pop("topk")
        if unknown := options.keys() - _DEFAULTS.keys() - _NEEDLESS - _FOR_LOADING:
            raise TypeError(f"unknown option {min(unknown)!r}; there are {list(_DEFAULTS)}")
        if needless := sorted(options.keys() & _NEEDLESS):
            warnings.warn(f"this pipeline does not need {', '.join(needless)}", stacklevel=3)
        return {}, {name: options[name] for name in _DEFAULTS if options.get(name) is not None}, {}

    def preprocess(self, input_: Any, **options: Any) -> Any:
        if isinstance(input_, Dataset) and not isinstance(input_, IterableDataset):
            return map(input_.__getitem__, range(len(input_)))  # type: ignore[arg-type]
        return input_

    def _forward(self, input_tensors: Any, **options: Any) -> Any:
        threshold, may_decline = options.pop("threshold"), options.pop("handle_impossible_answer")
        threshold = self.extractor.checked_threshold(threshold if may_decline else threshold or 0)
        options["max_answer_tokens"], top_k = options.pop("max_answer_len"), options["top_k"]
        # The score of "no answer" comes from the best fact, so that is always written.
        results = self.extractor.stream(input_tensors, threshold=0, **options)
        return (self.postprocess(facts, top_k=top_k, threshold=threshold) for facts in results)

    def postprocess(self, model_outputs: Any, **options: Any) -> Answers:
        facts: list[Assertion] = model_outputs
        answers = [_answer(fact) for fact in facts if fact.score >= options["threshold"]]
        answers = answers or [_no_answer(1 - facts[0].score if facts else 1.0)]
        return answers[0] if options["top_k"] == 1 else answers


def _pairs(inputs: tuple[Any, ...], options: dict[str, Any]) -> Mapping | Iterable:
    """Take the inputs out of a call's arguments."""
    given = [
        *inputs,
        *(options.pop(n) for n in ("X", "data", "question", "context") if n in options),
    ]
    if len(given) == 1 and isinstance(given[0], Mapping) and "question" in given[0]:
        batch = given[0]
        # Columns, as `datasets.map(batched=True)` has them.
        if not isinstance(batch["question"], list):
            return batch
        given = [batch["question"], batch.get("context", batch.get("passage"))]
    if given and all(isinstance(one, Mapping) for one in given):
        return given if len(given) > 1 else given[0]
    if len(given) == 2:
        return _zipped(*given)
    if len(given) != 1 or isinstance(given[0], str) or not isinstance(given[0], Iterable | Dataset):
        raise InputError("give question= and context=, or records that have those keys")
    return given[0]  # type: ignore[return-value]


def _zipped(question: Any, context: Any) -> _Pair | list:
    if isinstance(question, str) or not isinstance(question, Iterable):
        return _Pair(question, context)
    questions = list(question)
    is_shared = isinstance(context, str) or not isinstance(context, Iterable)
    contexts = [context] * len(questions) if is_shared else list(context)
    if len(questions) != len(contexts):
        raise InputError(f"there are {len(questions)} questions and {len(contexts)} contexts")
    return list(zip(questions, contexts, strict=True))


def _answer(fact: Assertion) -> dict[str, Any]:
    """A model without answer heads has no `answer`, `start` or `end`."""
    spans = fact.answer.spans if fact.answer else ()
    return {
        "score": fact.score,
        "start": spans[0][0] if spans else None,
        "end": spans[-1][1] if spans else None,
        "answer": fact.answer and fact.answer.text,
        "tuple": list(fact.fields),
        "assertion": fact.to_dict(),
    }


def _no_answer(score: float) -> dict[str, Any]:
    return {"score": score, "start": 0, "end": 0, "answer": "", "tuple": [], "assertion": None}
