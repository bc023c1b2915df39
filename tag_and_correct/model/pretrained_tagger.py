"""The tagger of the `base` preset: a pretrained encoder, answer heads and a tagging layer."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from .backbone import LAYER_LISTS, new_backbone, run_layers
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


class PretrainedTagger(Tagger):
    """A pretrained encoder on the whole pair. It finds the short answer, then tags around it.

    The tagging layers see each token's distance from the answer, which keeps the tuple and the
    answer about the same fact when the passage offers several.
    """

    encoder_names = ("backbone",)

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
        uncut = None
        if self.training:
            uncut = torch.rand(len(input_ids), 1, device=input_ids.device) < _UNCUT_RATE
        needed = None if sentence_labels is None else sentence_labels > 0
        if needed is not None and uncut is not None:
            needed = needed | uncut
        reading = self.read(
            input_ids, attention_mask, keyword_features, token_type_ids, sentence_ids, needed
        )
        answer = safest_answer(reading.span_logits.detach(), self.config.max_answer_tokens)
        if answer_positions is not None:
            answer = torch.where(answer_positions < 0, answer, answer_positions)
        near = self.near_answer(answer, sentence_ids, tag_labels)
        kept = reading.kept & (near if uncut is None else near | uncut)
        overlap = overlap_probability(reading.span_logits, answer)
        return TaggerOutput(
            **self._tag_around(answer, reading.states, kept),
            passage_mask=reading.passage_mask & kept,
            span_logits=reading.span_logits,
            answerable_logits=reading.answerable_logits,
            answer_positions=answer,
            confidence=calibrated(self.config.calibration, reading.answerable_logits, overlap),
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
        needed: Tensor | None = None,
    ) -> Reading:
        """`sentence_ids` numbers the passage's sentences from 0, and is negative elsewhere."""
        _, passage = self._segments(input_ids, attention_mask)
        words = self.backbone.get_input_embeddings()(input_ids)
        if keyword_features is not None:
            words = words + self.keywords(keyword_features)
        inputs = {"inputs_embeds": words}
        if token_type_ids is not None and hasattr(self.backbone.config, "type_vocab_size"):
            inputs["token_type_ids"] = token_type_ids
        states, kept, sentence_logits = self._encode(
            inputs, attention_mask.bool(), sentence_ids, needed
        )
        states, passage = states.to(words.dtype), passage & kept
        referent_logits = None
        if self.referent_head is not None:
            # The first token stands for "unsure".
            places = passage | (torch.arange(kept.shape[1], device=kept.device) == 0)
            referent_logits = _edge_logits(self.referent_head, states, places)
        return Reading(
            states=states,
            kept=kept,
            passage_mask=passage,
            span_logits=_edge_logits(self.span_head, states, passage),
            answerable_logits=self.answerable_head(states[:, 0]).float().squeeze(-1),
            referent_logits=referent_logits,
            sentence_logits=torch.stack(sentence_logits, dim=1) if sentence_logits else None,
        )

    def near_answer(
        self, answer: Tensor, sentence_ids: Tensor | None, tag_labels: Tensor | None = None
    ) -> Tensor:
        """The last cut: a mask of the question and of the sentences that hold the answer."""
        if sentence_ids is None or not self.config.sentence_cuts:
            return torch.tensor(True, device=answer.device)
        first, last = sentence_ids.gather(1, answer).unsqueeze(-1).unbind(1)
        near = (sentence_ids < 0) | (first <= sentence_ids) & (sentence_ids <= last)
        if tag_labels is None:
            return near
        membership = _membership(sentence_ids)
        tagged = (membership & (tag_labels > 0)[:, None]).any(-1, keepdim=True)
        return near | (membership & tagged).any(1)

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
        if self.backbone.config.model_type not in LAYER_LISTS:
            with self._encoder_precision(kept.device):
                return self.backbone(**inputs, attention_mask=kept.long())[0], kept, []
        layers = list(self.backbone.get_submodule(LAYER_LISTS[self.backbone.config.model_type]))
        states, done, scores = self.backbone.embeddings(input_ids=None, **inputs), 0, []
        if sentence_ids is not None:
            membership = _membership(sentence_ids)
            for number, depth in enumerate(self.config.sentence_head_layers):
                with self._encoder_precision(kept.device):
                    states, done = run_layers(layers[done:depth], states, kept), depth
                membership = membership & kept[:, None]
                logits = self.sentence_heads[number](states, membership).float()
                scores.append(logits.masked_fill(~membership.any(-1), _NEVER))
                if self.config.sentence_cuts:
                    dropped = self._unlikely(scores[-1], self.config.sentence_cuts[number], needed)
                    kept = kept & ~(membership & dropped.unsqueeze(-1)).any(1)
        with self._encoder_precision(kept.device):
            return run_layers(layers[done:], states, kept), kept, scores

    def _unlikely(self, logits: Tensor, cut: float | Tensor, needed: Tensor | None) -> Tensor:
        """The sentences to drop. The likeliest always stays, so that there is always an answer."""
        if self.training:
            cut = 10 ** torch.empty_like(logits[:, :1]).uniform_(*_TRAINING_CUTS)
        unlikely = (logits.sigmoid() < cut) & (logits < logits.amax(-1, keepdim=True))
        return unlikely if needed is None else unlikely & ~needed


def _membership(sentence_ids: Tensor) -> Tensor:
    """(batch, sentences, length)."""
    numbers = torch.arange(int(sentence_ids.max()) + 1, device=sentence_ids.device)
    return sentence_ids[:, None] == numbers[:, None]


def _edge_logits(head: nn.Module, states: Tensor, allowed: Tensor) -> Tensor:
    return head(states).float().mT.masked_fill(~allowed[:, None], _NEVER)
