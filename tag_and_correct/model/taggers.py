"""The two taggers. Each reads a pair encoding and gives the states `h_t` and the tags `T`."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from transformers import AutoModel
from transformers.utils import ModelOutput

from .configuration import TagAndCorrectConfig
from .heads import KeywordEmbedding, SentenceHead, best_answer, overlap_probability
from .layers import ScaledEmbedding, Stack, key_mask, position_embedding

_MARKED_DISTANCE = 32


@dataclass
class TaggerOutput(ModelOutput):
    """Every tensor has the batch first, and positions are those of the pair encoding."""

    memory: Tensor
    """(batch, length, hidden + tags): `concat(h_t, T)`."""
    tag_logits: Tensor = None  # type: ignore[assignment]
    passage_mask: Tensor = None  # type: ignore[assignment]
    span_logits: Tensor | None = None
    """(batch, 2, length): where the short answer starts and ends."""
    answerable_logits: Tensor | None = None
    answer_positions: Tensor | None = None
    """(batch, 2): the short answer's first and last token."""
    confidence: Tensor | None = None
    """(batch,): the probability that there is an answer, and that it is here."""
    sentence_logits: Tensor | None = None
    """(batch, heads, sentences)."""

    def select(self, rows: Tensor) -> "TaggerOutput":
        return TaggerOutput(**{name: tensor[rows] for name, tensor in self.items()})


class Tagger(nn.Module):
    main_input_name = "input_ids"
    encoder_names: tuple[str, ...]
    _encoder_dtype: torch.dtype | None = None

    def __init__(self, config: TagAndCorrectConfig) -> None:
        super().__init__()
        self.config = config
        self.tag_projection = nn.Linear(config.hidden_size, len(config.tag_names), bias=False)

    def lower_precision(self, dtype: torch.dtype) -> None:
        """For inference, run the encoders' matrix products in `dtype`, and all else as before.

        They are most of the work. With the heads rounded too, tuples would depend on the batch.
        """
        self._encoder_dtype = dtype
        for name in self.encoder_names:
            for module in self.get_submodule(name).modules():
                if isinstance(module, nn.Linear):
                    module.to(dtype)

    def _encoder_precision(self, device: torch.device) -> AbstractContextManager:
        dtype = self._encoder_dtype
        return torch.autocast(device.type, dtype) if dtype else nullcontext()

    def _segments(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor, Tensor]:
        """Masks of the question (with its marks) and of the passage, which the first mark parts."""
        marks = input_ids == self.config.sep_token_id
        question = marks.cumsum(-1) - marks.long() == 0
        return question & attention_mask.bool(), ~question & ~marks & attention_mask.bool()

    def _tagged(self, states: Tensor) -> dict[str, Tensor]:
        """The tags stay a distribution, so the corrector's loss reaches the tagger (3.4)."""
        tag_logits = self.tag_projection(states)
        memory = torch.cat([states, tag_logits.softmax(-1).to(states.dtype)], dim=-1)
        return {"memory": memory, "tag_logits": tag_logits}


class PaperTagger(Tagger):
    """Separate question and passage encoders (3.3.3), then the tagging decoder (3.4.3)."""

    encoder_names = ("question_encoder", "passage_encoder")

    def __init__(self, config: TagAndCorrectConfig) -> None:
        super().__init__(config)
        self.embedding = ScaledEmbedding(config.vocab_size, config.hidden_size)
        self.keywords = KeywordEmbedding(config, width=config.hidden_size)
        self.dropout = nn.Dropout(config.dropout)
        self.question_encoder = Stack(config, depth=config.encoder_layers)
        self.passage_encoder = Stack(config, depth=config.encoder_layers)
        self.tagging_decoder = Stack(
            config, depth=config.tagging_layers, memory_size=config.hidden_size
        )

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        keyword_features: Tensor | None = None,
        **for_answer_heads: Tensor | None,
    ) -> TaggerOutput:
        question, passage = self._segments(input_ids, attention_mask)
        words = self.embedding(input_ids)
        if keyword_features is not None:
            words = words + self.keywords(keyword_features)
        positions = torch.where(passage, passage.cumsum(-1), question.cumsum(-1)) - 1
        states = self.dropout(words + position_embedding(positions, words))
        width = int(question.any(0).nonzero().max()) + 1
        question_keys, passage_keys = key_mask(question[:, :width]), key_mask(passage)
        with self._encoder_precision(states.device):
            h_q = self.question_encoder(states[:, :width], question_keys)
            h_p = self.passage_encoder(states, passage_keys)
        h_t = self.tagging_decoder(h_p, passage_keys, h_q, question_keys)
        return TaggerOutput(**self._tagged(h_t), passage_mask=passage)


class PretrainedTagger(Tagger):
    """A pretrained encoder on the whole pair. It finds the short answer, then tags around it.

    The tagging layers see each token's distance from the answer, which keeps the tuple and the
    answer about the same fact when the passage offers several.
    """

    encoder_names = ("backbone",)

    def __init__(self, config: TagAndCorrectConfig) -> None:
        super().__init__(config)
        self.backbone = AutoModel.from_config(config.encoder_config)
        if hasattr(self.backbone, "pooler"):
            self.backbone.pooler = None
        width = config.hidden_size
        embedding_width = self.backbone.get_input_embeddings().embedding_dim
        self.keywords = KeywordEmbedding(config, width=embedding_width)
        self.sentence_heads = nn.ModuleList(
            SentenceHead(width=width) for _ in config.sentence_head_layers
        )
        self.span_head = nn.Linear(width, 2)
        self.answerable_head = nn.Linear(width, 1)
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
    ) -> TaggerOutput:
        """Rows whose `answer_positions` are given, and not negative, are tagged around those."""
        _, passage = self._segments(input_ids, attention_mask)
        words = self.backbone.get_input_embeddings()(input_ids)
        if keyword_features is not None:
            words = words + self.keywords(keyword_features)
        with self._encoder_precision(words.device):
            encoded = self.backbone(
                inputs_embeds=words,
                attention_mask=attention_mask,
                output_hidden_states=sentence_ids is not None,
                **({} if token_type_ids is None else {"token_type_ids": token_type_ids}),
            )
        states = encoded.last_hidden_state.to(words.dtype)
        span_logits = self.span_head(states).float().mT.masked_fill(~passage[:, None], -1e9)
        answerable_logits = self.answerable_head(states[:, 0]).float().squeeze(-1)
        answer = best_answer(span_logits.detach(), self.config.max_answer_tokens)
        if answer_positions is not None:
            answer = torch.where(answer_positions < 0, answer, answer_positions)
        marked = states + self.answer_distance(_distances(answer, states.shape[1]))
        return TaggerOutput(
            **self._tagged(self.tagging_decoder(marked, key_mask(attention_mask.bool()))),
            passage_mask=passage,
            span_logits=span_logits,
            answerable_logits=answerable_logits,
            answer_positions=answer,
            confidence=answerable_logits.sigmoid() * overlap_probability(span_logits, answer),
            sentence_logits=self._score_sentences(encoded.hidden_states, sentence_ids),
        )

    def _score_sentences(self, layers: tuple[Tensor, ...], ids: Tensor | None) -> Tensor | None:
        """`ids` numbers the passage's sentences from 0, and is negative elsewhere."""
        if ids is None or not self.sentence_heads:
            return None
        membership = ids[:, None] == torch.arange(int(ids.max()) + 1, device=ids.device)[:, None]
        heads = zip(self.sentence_heads, self.config.sentence_head_layers, strict=True)
        return torch.stack([head(layers[depth], membership) for head, depth in heads], dim=1)


def _distances(answer: Tensor, length: int) -> Tensor:
    """Each position's signed distance from the answer, as an index; all inside it share one."""
    positions = torch.arange(length, device=answer.device)
    distance = (positions - answer[:, :1]).clamp(max=0) + (positions - answer[:, 1:]).clamp(min=0)
    return distance.clamp(-_MARKED_DISTANCE, _MARKED_DISTANCE) + _MARKED_DISTANCE
