"""The training loss (section 3.6): sums over each row's tokens, averaged over the rows.

A label of `IGNORED` adds nothing, as a row may have only a tuple, only a span, or no answer.
"""

from torch import Tensor
from torch.nn import functional

from .configuration import IGNORED, TagAndCorrectConfig
from .taggers import TaggerOutput


def joint_loss(
    config: TagAndCorrectConfig,
    tagged: TaggerOutput,
    logits: Tensor | None,
    *,
    labels: Tensor,
    tag_labels: Tensor | None,
    answer_positions: Tensor | None,
    answerable: Tensor | None,
    sentence_labels: Tensor | None,
    referent_positions: Tensor | None,
) -> Tensor:
    if tag_labels is not None:
        tag_labels = tag_labels.masked_fill(~tagged.passage_mask, IGNORED)
    answer = _choice(tagged.span_logits, answer_positions)
    answer += _yes_or_no(tagged.answerable_logits, answerable)
    answer += _choice(tagged.referent_logits, referent_positions)
    per_head = None if sentence_labels is None else sentence_labels.unsqueeze(1)
    total = (
        config.tag_loss_weight * _choice(tagged.tag_logits, tag_labels)
        + _choice(logits, labels)
        + config.answer_loss_weight * answer
        + config.sentence_loss_weight * _yes_or_no(tagged.sentence_logits, per_head)
    )
    assert isinstance(total, Tensor)
    return total / len(labels)


def _choice(logits: Tensor | None, labels: Tensor | None) -> Tensor | float:
    if logits is None or labels is None:
        return 0.0
    return functional.cross_entropy(
        logits.flatten(0, 1).float(), labels.flatten(), ignore_index=IGNORED, reduction="sum"
    )


def _yes_or_no(logits: Tensor | None, labels: Tensor | None) -> Tensor | float:
    if logits is None or labels is None:
        return 0.0
    labels = labels.expand_as(logits)
    return functional.binary_cross_entropy_with_logits(
        logits.float(), labels.clamp(min=0).float(), (labels != IGNORED).float(), reduction="sum"
    )
