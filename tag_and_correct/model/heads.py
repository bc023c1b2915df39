"""What the taggers add around their encoders: keyword inputs, answer and sentence heads."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from .configuration import TagAndCorrectConfig

_SENTENCE_FEATURES = 64
_SPANS_WEIGHED = 30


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

    def forward(self, states: Tensor, membership: Tensor) -> Tensor:
        """`membership` is (batch, sentences, length); the logits are (batch, sentences)."""
        features = functional.gelu(self.features(states))
        # A square root lets a few telling words count in a long sentence.
        weights = membership / membership.sum(-1, keepdim=True).clamp(min=1).sqrt()
        return self.score(weights.to(features.dtype) @ features).squeeze(-1)


def best_answer(span_logits: Tensor, max_tokens: int) -> Tensor:
    """The likeliest (first, last) positions, from (batch, 2, length) start and end logits."""
    starts, ends = span_logits.unbind(1)
    padded = functional.pad(ends, (0, max_tokens - 1), value=-torch.inf)
    best_ends, lengths = padded.unfold(1, max_tokens, 1).max(-1)
    first = (starts + best_ends).argmax(-1, keepdim=True)
    return torch.cat([first, first + lengths.gather(1, first)], dim=-1)


def safest_answer(span_logits: Tensor, max_tokens: int) -> Tensor:
    """Of the likeliest spans, the one with the best expected F1 against them all."""
    starts, ends = span_logits.unbind(1)
    padded = functional.pad(ends, (0, max_tokens - 1), value=-torch.inf)
    spans = (starts.unsqueeze(-1) + padded.unfold(1, max_tokens, 1)).flatten(1)
    logits, chosen = spans.topk(min(_SPANS_WEIGHED, spans.shape[1]))
    first, size = chosen // max_tokens, chosen % max_tokens + 1
    end = first + size
    shared = end[:, None].minimum(end[..., None]) - first[:, None].maximum(first[..., None])
    f1 = 2 * shared.clamp(min=0) / (size[:, None] + size[..., None])
    expected = (f1 * logits.softmax(-1)[:, None]).sum(-1).masked_fill(logits < -1e8, -1)
    return torch.stack([first, end - 1], dim=1).take_along_dim(
        expected.argmax(-1)[:, None, None], dim=2
    )[..., 0]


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
