"""A short answer for rows that have only a tuple.

The model tags around its answer, and learns "no answer" from passages that lose theirs. So rows
without one would teach it to answer everything, and let its span head drift. Validation rows never
get one: no score rests on these guesses.
"""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import torch

from ..answering.batching import batches
from ..data.alignment import locate_fields
from ..data.question_words import content_stems
from ..data.rows import Row
from ..extractor import Extractor
from ..model.heads import best_answer
from ..model.processing import Window
from ..model.text import Span, widen, word_spans
from .targets import Targets


def lacks_answer(row: Row) -> bool:
    return row.fields is not None and row.answer is None


def copied_fields(row: Row, glue: Sequence[str]) -> list[Span]:
    """Each field's stretch of the passage, less leading glue. The last argument comes first."""
    stretches = []
    for field in reversed(locate_fields(row.fields or (), row.passage, row.answer, glue)):
        words = [word for word in field if not isinstance(word, str)]
        if content := [word for word in words if row.passage[slice(*word)].lower() not in glue]:
            stretches.append((min(content)[0], max(content)[1]))
    return stretches


def answered_by_rule(row: Row, glue: Sequence[str]) -> Row:
    """For a model that has yet to learn: the first field that is mostly news to the question."""
    asked = content_stems(row.question)

    def novelty(span: Span) -> float:
        stems = content_stems(row.passage[slice(*span)])
        return len(stems - asked) / max(len(stems), 1)

    return replace(row, answer=max(copied_fields(row, glue), key=novelty))


@torch.inference_mode()
def answered_by_model(rows: Sequence[Row], extractor: Extractor) -> list[Row]:
    """The model's own likeliest answer within one field, which it thus goes on giving."""
    model, targets = extractor.model, Targets(extractor.processor)
    examples = [targets.encode(row, Random(0)) or {} for row in rows]
    answered = list(rows)
    numbers = range(len(rows))
    for batch in batches(numbers, lambda n: len(examples[n]["window"].input_ids), model.device):
        inputs = targets.collate([examples[n] for n in batch])
        logits = model(**{name: tensor.to(model.device) for name, tensor in inputs.items()})
        for n, own in zip(batch, logits.span_logits, strict=True):
            answered[n] = _likeliest(rows[n], examples[n]["window"], own, targets)
    return answered


def _likeliest(row: Row, window: Window, span_logits: torch.Tensor, targets: Targets) -> Row:
    options = []
    for inside in filter(
        None, map(window.positions, copied_fields(row, targets.config.glue_words))
    ):
        logits = span_logits[None, :, inside.start : inside.stop]
        first, last = best_answer(logits, targets.config.max_answer_tokens)[0].tolist()
        score = (logits[0, 0, first] + logits[0, 1, last]).item()
        options.append((score, window.characters(inside[first], inside[last])))
    return replace(row, answer=widen(word_spans(row.passage), max(options)[1])) if options else row
