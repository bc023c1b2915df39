"""What the taggers add around their encoders: keyword inputs, answer and sentence heads."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from .configuration import TagAndCorrectConfig

_SENTENCE_FEATURES = 64
_SPANS_WEIGHED, _LEAST_ODDS = 30, 0.3


class KeywordEmbedding(nn.Module):
    """Embeds the question's keyword features. Untrained, it adds zero."""

    def __init__(self, config: TagAndCorrectConfig, *, width: int) -> None:
        super().__init__()
        self.drop_rate = config.keyword_dropout
        self.tables = nn.ParameterList(
            torch.zeros(size, width) for size in config.keyword_feature_sizes
        )

    def forward(self, features: Tensor) -> Tensor:
        """(batch, length, 3) ids to (batch, length, width)."""
        if self.training:
            # Whole rows go without, so that one checkpoint works with and without the features.
            kept = torch.rand(len(features), 1, 1, device=features.device) >= self.drop_rate
            features = features * kept
        # Only the question, which comes first, has any.
        length = features.shape[1]
        used = max(features.any(-1).any(0).nonzero().flatten().tolist(), default=0) + 1
        vectors = [
            functional.embedding(ids, table, padding_idx=0)
            for ids, table in zip(features[:, :used].unbind(-1), self.tables, strict=True)
        ]
        return functional.pad(torch.stack(vectors).sum(0), (0, 0, 0, length - used))


class SentenceHead(nn.Module):
    """Scores, from a lower layer's states, whether each sentence holds the answer."""

    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.features = nn.Linear(width, _SENTENCE_FEATURES)
        self.score = nn.Linear(_SENTENCE_FEATURES, 1)

    def forward(self, packed: Tensor, sentences: Tensor, sizes: Tensor) -> Tensor:
        """Logits shaped like `sizes`, the sentences' lengths, which `sentences` indexes flat."""
        features = self.features(packed).float()
        # GELU. torch's own compiles a kernel for every number of tokens.
        features = features * torch.special.ndtr(features)
        sums = features.new_zeros(sizes.numel(), _SENTENCE_FEATURES)
        sums = sums.index_add_(0, sentences, features).view(*sizes.shape, -1)
        # A square root lets a few telling words count in a long sentence.
        pooled = sums * sizes.clamp(min=1).rsqrt().unsqueeze(-1)
        return self.score(pooled.to(self.score.weight.dtype)).squeeze(-1).float()


def _span_scores(span_logits: Tensor, max_tokens: int) -> Tensor:
    """(batch, length * max_tokens): each span's start logit plus its end logit."""
    starts, ends = span_logits.unbind(1)
    padded = functional.pad(ends, (0, max_tokens - 1), value=-torch.inf)
    return (starts.unsqueeze(-1) + padded.unfold(1, max_tokens, 1)).flatten(1)


def _edges(spans: Tensor, max_tokens: int) -> Tensor:
    """From indices into `_span_scores` to (first, last) positions."""
    first = spans // max_tokens
    return torch.stack([first, first + spans % max_tokens], dim=-1)


def best_answer(span_logits: Tensor, max_tokens: int) -> Tensor:
    """The likeliest (first, last) positions, from (batch, 2, length) start and end logits."""
    return _edges(_span_scores(span_logits, max_tokens).argmax(-1), max_tokens)


def safest_answer(
    span_logits: Tensor, max_tokens: int, sentence_ids: Tensor | None = None
) -> Tensor:
    """Of the likeliest spans, the one with the best expected F1 against them all.

    A span that only bridges two rival answers has a good one too. So it must be nearly as likely
    as the first, and cross no more sentence ends.
    """
    scores = _span_scores(span_logits, max_tokens)
    logits, spans = scores.topk(min(_SPANS_WEIGHED, scores.shape[1]))
    edges = _edges(spans, max_tokens)
    first, end = edges[..., :1], edges[..., 1:] + 1
    shared, size = end.minimum(end.mT) - first.maximum(first.mT), end - first
    f1 = 2 * shared.clamp(min=0) / (size + size.mT)
    barred = logits < logits[:, :1] + math.log(_LEAST_ODDS)
    if sentence_ids is not None:
        places = edges.flatten(1).clamp(max=sentence_ids.shape[1] - 1)
        crossed = sentence_ids.gather(1, places).view_as(edges).diff().squeeze(-1)
        barred |= crossed > crossed[:, :1]
    expected = (f1 * logits.softmax(-1)[:, None]).sum(-1).masked_fill(barred, -1)
    return edges.take_along_dim(expected.argmax(-1)[:, None, None], dim=1)[:, 0]


def overlap_probability(span_logits: Tensor, answer: Tensor) -> Tensor:
    """How likely the true answer is to neither start after `answer` nor end before it."""
    starts, ends = span_logits.softmax(-1).unbind(1)
    positions = torch.arange(starts.shape[-1], device=starts.device)
    starts_in_time = (starts * (positions <= answer[:, 1:])).sum(-1)
    ends_in_time = (ends * (positions >= answer[:, :1])).sum(-1)
    return (starts_in_time + ends_in_time - 1).clamp(0, 1)


def calibrated(
    weights: Sequence[float] | Tensor,
    answerable_logits: Tensor,
    overlap: Tensor,
    windows: Tensor | int = 1,
) -> Tensor:
    """The probability that there is an answer here, times that it is the chosen one.

    The more `windows` a question is asked of, the likelier it is that one looks good by chance.
    """
    scale, shift, crowding, span_scale, span_shift = weights
    present = scale * answerable_logits + shift - crowding * torch.as_tensor(windows).log()
    chosen = span_scale * overlap.logit(eps=1e-6) + span_shift
    return present.sigmoid() * chosen.sigmoid()
