"""The first stage of answering: from windows to candidate answers with scores."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from ..model import TagAndCorrectModel, TagAndCorrectProcessor
from ..model.heads import best_answer, calibrated, overlap_probability, safest_answer
from ..model.pretrained_tagger import PretrainedTagger, Reading
from ..model.processing import Window
from ..model.text import Span
from .assembly import Passage
from .ranking import Ranking


@dataclass(frozen=True)
class Job:
    """A window to read."""

    window: Window
    passage: Passage
    found: Ranking
    """Shared by all the windows of one pair."""
    rivals: int
    """How many windows the pair has."""
    ceiling: float = 1.0
    """A window's further facts never outrank its earlier ones."""


@dataclass(frozen=True)
class Candidate:
    """A window's answer, whose tuple is yet to be written. Without answer heads, just a window."""

    job: Job
    window: Window
    """The question and the answer's sentences."""
    score: float = 1.0
    states: Tensor | None = None
    answer: tuple[int, int] | None = None
    """The first and last position in `window`."""
    referent: Span | None = None
    heads: tuple[float, float] | None = None
    """What the score is calibrated from: the answerable logit and the overlap probability."""

    def follow_up(self) -> Job | None:
        """The rest of the job's window, in which another fact may stand."""
        start, end = self.window.span
        offsets = self.job.window.offsets
        rest = [token for token, (at, _) in enumerate(offsets) if not start <= at < end]
        if not rest:
            return None
        return replace(self.job, window=self.job.window.only(rest), ceiling=self.score)


@torch.inference_mode()
def read(
    model: TagAndCorrectModel, processor: TagAndCorrectProcessor, jobs: list[Job], threshold: float
) -> list[Candidate]:
    """One batch's candidates that reach the threshold."""
    tagger, config = model.encoder, model.config
    if not isinstance(tagger, PretrainedTagger):
        return [Candidate(job, job.window) for job in jobs]
    batch = processor.batch([job.window for job in jobs])
    inputs = {name: tensor.to(model.device) for name, tensor in batch.items()}
    reading = tagger.read(**inputs)
    answers = safest_answer(reading.span_logits, config.max_answer_tokens)
    heads = reading.answerable_logits, overlap_probability(reading.span_logits, answers)
    scores = calibrated(config.calibration, *heads, answers.new_tensor([j.rivals for j in jobs]))
    near = reading.kept & tagger.near_answer(answers, inputs.get("sentence_ids"))
    answers = near.cumsum(-1).gather(1, answers) - 1
    referents = _referents(reading, config.referent_threshold, config.max_answer_tokens)
    candidates = []
    for row, (job, score) in enumerate(zip(jobs, scores.tolist(), strict=True)):
        if min(score, job.ceiling) >= threshold:
            referent = referents[row]
            tokens = (near[row] & reading.passage_mask[row]).nonzero().flatten() - job.window.first
            candidates.append(
                Candidate(
                    job,
                    window=job.window.only(tokens.tolist()),
                    score=min(score, job.ceiling),
                    states=reading.states[row, near[row]],
                    answer=tuple(answers[row].tolist()),
                    referent=job.window.characters(*referent) if referent else None,
                    heads=(heads[0][row].item(), heads[1][row].item()),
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
    sure = (starts.maximum(ends) >= threshold).tolist()
    return [span if is_sure else None for span, is_sure in zip(spans.tolist(), sure, strict=True)]
