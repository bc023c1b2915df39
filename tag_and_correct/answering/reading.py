"""The first stage of answering: from windows to candidate answers with scores."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from ..model import TagAndCorrectModel, TagAndCorrectProcessor
from ..model.heads import best_answer
from ..model.pretrained_tagger import PretrainedTagger, Reading
from ..model.processing import Window
from ..model.text import Span
from .tasks import Task


@dataclass(frozen=True)
class Candidate:
    """A window's answer, whose tuple is yet to be written. Without answer heads, just a window."""

    task: Task
    window: Window
    """The question and the answer's sentences."""
    score: float = 1.0
    states: Tensor | None = None
    answer: tuple[int, int] | None = None
    """The first and last position in `window`."""
    referent: Span | None = None
    heads: tuple[float, float] | None = None
    """What the score is calibrated from: the answerable logit and the overlap probability."""

    def follow_up(self) -> Task | None:
        """The rest of the task's window, in which another fact may stand."""
        start, end = self.window.span
        offsets = self.task.window.offsets
        rest = [token for token, (at, _) in enumerate(offsets) if not start <= at < end]
        if not rest:
            return None
        return replace(self.task, window=self.task.window.only(rest), ceiling=self.score)


@torch.inference_mode()
def read(
    model: TagAndCorrectModel,
    processor: TagAndCorrectProcessor,
    threshold: float,
    max_answer_tokens: int | None,
    tasks: list[Task],
) -> list[Candidate]:
    """One batch's candidates that reach the threshold."""
    tagger, config = model.encoder, model.config
    if not isinstance(tagger, PretrainedTagger):
        return [Candidate(task, task.window) for task in tasks]
    inputs = processor.batch([task.window for task in tasks], model.device)
    rivals = inputs["input_ids"].new_tensor([task.rivals for task in tasks])
    reading = tagger.read(**inputs, rivals=rivals, max_answer_tokens=max_answer_tokens)
    answers = (reading.near.cumsum(-1).gather(1, reading.answer) - 1).tolist()
    heads = torch.stack([reading.answerable_logits, reading.overlap], dim=1).tolist()
    near_passage = (reading.near & reading.passage_mask).numpy(force=True)
    referents = _referents(reading, config.referent_threshold, config.max_answer_tokens)
    candidates = []
    for row, (task, score) in enumerate(zip(tasks, reading.confidence.tolist(), strict=True)):
        if min(score, task.ceiling) >= threshold:
            referent = referents[row]
            tokens = near_passage[row].nonzero()[0] - task.window.first
            candidates.append(
                Candidate(
                    task,
                    window=task.window.only(tokens.tolist()),
                    score=min(score, task.ceiling),
                    states=reading.states[row, reading.near[row]],
                    answer=tuple(answers[row]),
                    referent=task.window.characters(*referent) if referent else None,
                    heads=tuple(heads[row]),
                )
            )
    return candidates


def _referents(reading: Reading, threshold: float, max_tokens: int) -> list[list[int] | None]:
    """The positions of what each row's subject stands for, should it be a pronoun."""
    logits = reading.referent_logits
    if logits is None:
        return [None] * len(reading.states)
    spans = best_answer(logits.masked_fill(~reading.passage_mask[:, None], -1e9), max_tokens)
    starts, ends = logits.softmax(-1).gather(2, spans.unsqueeze(-1)).squeeze(-1).unbind(1)
    sure = (starts.minimum(ends) >= threshold).tolist()
    return [span if is_sure else None for span, is_sure in zip(spans.tolist(), sure, strict=True)]
