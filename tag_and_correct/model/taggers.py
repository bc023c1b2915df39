"""A tagger reads a pair encoding and gives the states `h_t` and the tags `T`."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput

from .configuration import TagAndCorrectConfig
from .heads import KeywordEmbedding
from .layers import ScaledEmbedding, Stack, key_mask, position_embedding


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
    """(batch,): the probability that the short answer is right."""
    sentence_logits: Tensor | None = None
    """(batch, heads, sentences)."""
    referent_logits: Tensor | None = None
    """(batch, 2, length): where the mention that a pronoun subject stands for starts and ends."""

    def select(self, rows: Tensor) -> "TaggerOutput":
        return TaggerOutput(**{name: tensor.index_select(0, rows) for name, tensor in self.items()})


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
        self.question_encoder = Stack(config, depth=config.encoder_layers * config.reads_question)
        self.passage_encoder = Stack(config, depth=config.encoder_layers)
        self.tagging_decoder = Stack(
            config,
            depth=config.tagging_layers,
            memory_size=config.hidden_size if config.reads_question else None,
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
        read = (h_q, question_keys) if self.config.reads_question else ()
        h_t = self.tagging_decoder(h_p, passage_keys, *read)
        return TaggerOutput(**self._tagged(h_t), passage_mask=passage)
