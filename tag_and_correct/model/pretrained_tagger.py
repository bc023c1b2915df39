"""The tagger of the `base` preset: a pretrained encoder, answer heads and a tagging layer."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from .backbone import layers_of, new_backbone, pack, run_layers, unpack
from .configuration import TagAndCorrectConfig
from .heads import KeywordEmbedding, SentenceHead, calibrated, overlap_probability, safest_answer
from .layers import Stack, key_mask
from .taggers import Tagger, TaggerOutput

_MARKED_DISTANCE = 32
_NEVER = -1e9
# Training draws each cut from these powers of ten, so that any in between can be chosen later.
_TRAINING_CUTS = (-2.7, -0.7)
_UNCUT_RATE = 0.15


@dataclass
class Reading:
    """What the encoder makes of a batch, before any tuple is tagged."""

    states: Tensor
    kept: Tensor
    """(batch, length): the tokens that reached the last layer."""
    passage_mask: Tensor
    span_logits: Tensor
    answerable_logits: Tensor
    referent_logits: Tensor | None
    sentence_logits: Tensor | None
    answer: Tensor
    """(batch, 2): the short answer's first and last token."""
    overlap: Tensor
    """(batch,): the probability that it overlaps the true answer."""
    confidence: Tensor
    near: Tensor
    """(batch, length): what the last cut leaves: the question and the answer's sentences."""


class PretrainedTagger(Tagger):
    """A pretrained encoder on the whole pair. It finds the short answer, then tags around it.

    The tagging layers see each token's distance from the answer, which keeps the tuple and the
    answer about the same fact when the passage offers several.
    """

    encoder_names = ("backbone",)
    _reading_is_frozen = False

    def __init__(self, config: TagAndCorrectConfig) -> None:
        super().__init__(config)
        self.backbone = new_backbone(config.encoder_config)  # type: ignore[arg-type]
        width = config.hidden_size
        embedding_width = self.backbone.get_input_embeddings().embedding_dim
        self.keywords = KeywordEmbedding(config, width=embedding_width)
        self.sentence_heads = nn.ModuleList(
            SentenceHead(width=width) for _ in config.sentence_head_layers
        )
        self.span_head = nn.Linear(width, 2)
        self.answerable_head = nn.Linear(width, 1)
        self.referent_head = nn.Linear(width, 2) if config.finds_referents else None
        self.answer_distance = nn.Embedding(2 * _MARKED_DISTANCE + 1, width)
        self.tagging_decoder = Stack(config, depth=config.tagging_layers)

    def freeze_reading(self) -> None:
        """From now on only the tagging is trained, so that answers and scores stay as they are."""
        self._reading_is_frozen = True
        self.requires_grad_(False)
        for part in (self.answer_distance, self.tagging_decoder, self.tag_projection):
            part.requires_grad_(True)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.backbone.train(mode and not self._reading_is_frozen)
        return self

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        keyword_features: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        sentence_ids: Tensor | None = None,
        answer_positions: Tensor | None = None,
        sentence_labels: Tensor | None = None,
        tag_labels: Tensor | None = None,
    ) -> TaggerOutput:
        """Labelled answers are the ones tagged around, and nothing labelled is ever dropped."""
        needed = None if sentence_labels is None else sentence_labels > 0
        uncut = torch.zeros_like(input_ids[:, :1], dtype=torch.bool)
        if self.training:
            uncut = torch.rand(len(input_ids), 1, device=input_ids.device) < _UNCUT_RATE
        reading = self.read(
            input_ids,
            attention_mask,
            keyword_features,
            token_type_ids,
            sentence_ids,
            needed=None if needed is None else needed | uncut,
            known_answer=answer_positions,
        )
        kept = reading.near | reading.kept & (uncut | _in_tagged_sentence(sentence_ids, tag_labels))
        return TaggerOutput(
            **self._tag_around(reading.answer, reading.states, kept),
            passage_mask=reading.passage_mask & kept,
            span_logits=reading.span_logits,
            answerable_logits=reading.answerable_logits,
            answer_positions=reading.answer,
            confidence=reading.confidence,
            sentence_logits=reading.sentence_logits,
            referent_logits=reading.referent_logits,
        )

    def read(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        keyword_features: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        sentence_ids: Tensor | None = None,
        *,
        needed: Tensor | None = None,
        known_answer: Tensor | None = None,
        rivals: Tensor | int = 1,
        max_answer_tokens: int | None = None,
    ) -> Reading:
        """`sentence_ids` numbers the passage's sentences from 0, and is negative elsewhere.

        `needed` sentences are never dropped. `rivals` is how many windows a row's question has.
        """
        _, passage = self._segments(input_ids, attention_mask)
        words = self.backbone.get_input_embeddings()(input_ids)
        if keyword_features is not None:
            words = words + self.keywords(keyword_features)
        inputs = {"inputs_embeds": words}
        if token_type_ids is not None and hasattr(self.backbone.config, "type_vocab_size"):
            inputs["token_type_ids"] = token_type_ids
        with torch.no_grad() if self._reading_is_frozen else nullcontext():
            states, kept, sentence_logits = self._encode(
                inputs, attention_mask.bool(), sentence_ids, needed
            )
        states, passage = states.to(words.dtype), passage & kept
        referent_logits = None
        if self.referent_head is not None:
            # The first token stands for "unsure".
            places = passage | (torch.arange(kept.shape[1], device=kept.device) == 0)
            referent_logits = _edge_logits(self.referent_head, states, places)
        span_logits = _edge_logits(self.span_head, states, passage)
        answerable_logits = self.answerable_head(states[:, 0]).float().squeeze(-1)
        longest = max_answer_tokens or self.config.max_answer_tokens
        answer = safest_answer(span_logits.detach(), min(longest, kept.shape[1]), sentence_ids)
        if known_answer is not None:
            answer = torch.where(known_answer < 0, answer, known_answer)
        overlap = overlap_probability(span_logits, answer)
        return Reading(
            states=states,
            kept=kept,
            passage_mask=passage,
            span_logits=span_logits,
            answerable_logits=answerable_logits,
            referent_logits=referent_logits,
            sentence_logits=torch.stack(sentence_logits, dim=1) if sentence_logits else None,
            answer=answer,
            overlap=overlap,
            confidence=calibrated(self.config.calibration, answerable_logits, overlap, rivals),
            near=self._near(answer, kept, sentence_ids),
        )

    def _near(self, answer: Tensor, kept: Tensor, sentence_ids: Tensor | None) -> Tensor:
        if sentence_ids is None or not self.config.sentence_cuts:
            return kept
        first, last = sentence_ids.gather(1, answer).unsqueeze(-1).unbind(1)
        return kept & ((sentence_ids < 0) | (first <= sentence_ids) & (sentence_ids <= last))

    def tag_read(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        *,
        states: Tensor,
        answer: Tensor,
        confidence: Tensor,
    ) -> TaggerOutput:
        """Tag rows that were read before, and since cut down to what is near their answers."""
        return TaggerOutput(
            **self._tag_around(answer, states, attention_mask.bool()),
            passage_mask=self._segments(input_ids, attention_mask)[1],
            answer_positions=answer,
            confidence=confidence,
        )

    def _tag_around(self, answer: Tensor, states: Tensor, kept: Tensor) -> dict[str, Tensor]:
        """Distances count kept tokens, so it is the same whether the rest are masked or gone."""
        places = kept.cumsum(-1)
        first, last = places.gather(1, answer).unsqueeze(-1).unbind(1)
        distance = (places - first).clamp(max=0) + (places - last).clamp(min=0)
        marks = distance.clamp(-_MARKED_DISTANCE, _MARKED_DISTANCE) + _MARKED_DISTANCE
        marked = states + self.answer_distance(marks)
        return self._tagged(self.tagging_decoder(marked, key_mask(kept)))

    def _encode(
        self,
        inputs: dict[str, Tensor],
        kept: Tensor,
        sentence_ids: Tensor | None,
        needed: Tensor | None,
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        """The last states, the tokens that got that far, and each sentence head's logits."""
        if not (layers := layers_of(self.backbone)):
            with self._encoder_precision(kept.device):
                return self.backbone(**inputs, attention_mask=kept.long())[0], kept, []
        packed = pack(self.backbone.embeddings(input_ids=None, **inputs), kept)
        done, scores = 0, []
        if sentence_ids is not None:
            slots, sizes = _sentence_slots(sentence_ids)
            for number, depth in enumerate(self.config.sentence_head_layers):
                with self._encoder_precision(kept.device):
                    packed, done = run_layers(layers[done:depth], packed, kept), depth
                own = slots.masked_select(kept)
                logits = self.sentence_heads[number](packed, own, sizes)
                scores.append(logits.masked_fill(sizes == 0, _NEVER)[:, 1:])
                cuts = self.config.sentence_cuts
                if cuts and (dropped := self._unlikely(scores[-1], cuts[number], needed)).any():
                    stays = ~functional.pad(dropped, (1, 0))
                    packed, sizes = pack(packed, stays.take(own)), sizes * stays
                    kept = kept & stays.take(slots)
        with self._encoder_precision(kept.device):
            return unpack(run_layers(layers[done:], packed, kept), kept), kept, scores

    def _unlikely(self, logits: Tensor, cut: float | Tensor, needed: Tensor | None) -> Tensor:
        """The sentences to drop. The likeliest always stays, so that there is always an answer."""
        if self.training:
            cut = 10 ** torch.empty_like(logits[:, :1]).uniform_(*_TRAINING_CUTS)
        unlikely = (logits.sigmoid() < cut) & (logits < logits.amax(-1, keepdim=True))
        return unlikely if needed is None else unlikely & ~needed


def _sentence_slots(sentence_ids: Tensor) -> tuple[Tensor, Tensor]:
    """Each token's flat index into the (batch, 1 + sentences) counts of tokens, and those counts.

    A row's first slot is for what is not passage.
    """
    rows, width = len(sentence_ids), int(sentence_ids.max()) + 2
    firsts = torch.arange(0, rows * width, width, device=sentence_ids.device)
    slots = firsts[:, None] + (sentence_ids + 1).clamp(min=0)
    return slots, slots.flatten().bincount(minlength=rows * width).view(rows, width)


def _in_tagged_sentence(sentence_ids: Tensor | None, tag_labels: Tensor | None) -> Tensor | bool:
    if sentence_ids is None or tag_labels is None:
        return False
    slots, _ = _sentence_slots(sentence_ids)
    return torch.isin(slots, slots[tag_labels > 0])


def _edge_logits(head: nn.Module, states: Tensor, allowed: Tensor) -> Tensor:
    return head(states).float().mT.masked_fill(~allowed[:, None], _NEVER)
