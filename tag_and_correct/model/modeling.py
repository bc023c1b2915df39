"""`TagAndCorrectModel`: a tagger and a corrector, trained jointly."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import EncoderDecoderCache, GenerationMixin, LogitsProcessorList, PreTrainedModel
from transformers import initialization as init
from transformers.utils import ModelOutput

from .configuration import END, MAX_TUPLE_TOKENS, PAD, START, TagAndCorrectConfig
from .corrector import CopyOrGlue, Corrector
from .decoding import TupleOutput, WellFormedTuple, draft, resolve, verified
from .heads import KeywordEmbedding
from .layers import ScaledEmbedding
from .losses import joint_loss
from .pretrained_tagger import PretrainedTagger
from .publishing import Publishing
from .taggers import PaperTagger, TaggerOutput

_SET_BY_THE_MODEL = {"transformers_version", "pad_token_id"}


@dataclass
class TagAndCorrectOutput(ModelOutput):
    loss: Tensor | None = None
    logits: Tensor | None = None
    """(batch, steps, outputs), over the vocabulary or over glue words and input positions."""
    tag_logits: Tensor | None = None
    span_logits: Tensor | None = None
    answerable_logits: Tensor | None = None
    sentence_logits: Tensor | None = None
    cache: EncoderDecoderCache | None = None
    # Generation reads these when it is asked for a dict.
    decoder_attentions: None = None
    decoder_hidden_states: None = None


class TagAndCorrectModel(PreTrainedModel, GenerationMixin, Publishing):
    """Takes the tokenizer's ordinary encoding of (question, passage)."""

    config: TagAndCorrectConfig
    base_model_prefix = "tag_and_correct"
    _supports_sdpa = True
    supports_gradient_checkpointing = True
    _keys_to_ignore_on_load_unexpected = ["input_ranges"]

    def __init__(self, config: TagAndCorrectConfig) -> None:
        super().__init__(config)
        self.encoder = PretrainedTagger(config) if config.copies else PaperTagger(config)
        self.corrector = Corrector(config)
        if config.copies:
            self.copy_or_glue = CopyOrGlue(config)
        if config.has_input_ranges:
            widths = [layer.in_features for layer in self.wide_layers().values()]
            self.register_buffer("input_ranges", torch.zeros(2, sum(widths)))
        self.post_init()
        self.generation_config.max_length = MAX_TUPLE_TOKENS

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, KeywordEmbedding):
            for table in module.tables:
                init.zeros_(table)
        elif isinstance(module, nn.Embedding):
            scaled = isinstance(module, ScaledEmbedding)
            init.normal_(module.weight, std=module.embedding_dim**-0.5 if scaled else 0.2)
        else:
            super()._init_weights(module)

    def get_input_embeddings(self) -> nn.Module:
        if isinstance(self.encoder, PaperTagger):
            return self.encoder.embedding
        return self.encoder.backbone.get_input_embeddings()

    def wide_layers(self) -> dict[str, nn.Linear]:
        """The matrices that are most of the work.

        `input_ranges` holds the lowest and highest value seen in each of their inputs, end to end,
        so that they can run in 8 bits.
        """
        return {
            name: module
            for name, module in sorted(self.named_modules())
            if isinstance(module, nn.Linear) and module.out_features >= self.config.hidden_size
        }

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        keyword_features: Tensor | None = None,
        sentence_ids: Tensor | None = None,
        decoder_input_ids: Tensor | None = None,
        encoder_outputs: TaggerOutput | None = None,
        cache: EncoderDecoderCache | None = None,
        labels: Tensor | None = None,
        tag_labels: Tensor | None = None,
        answer_positions: Tensor | None = None,
        answerable: Tensor | None = None,
        sentence_labels: Tensor | None = None,
        referent_positions: Tensor | None = None,
        use_cache: bool | None = None,
        return_dict: bool | None = None,
    ) -> TagAndCorrectOutput:
        """`labels` are the corrector's outputs. Without them or decoder inputs, it only tags."""
        if self.training:
            # The weights are about to move away from those that ranges and scores were measured on.
            self.config.has_input_ranges, self.config.training_run = False, None
        tagged = encoder_outputs or self.tag(
            input_ids,
            attention_mask,
            token_type_ids=token_type_ids,
            keyword_features=keyword_features,
            sentence_ids=sentence_ids,
            answer_positions=answer_positions,
            sentence_labels=sentence_labels,
            tag_labels=tag_labels,
        )
        if decoder_input_ids is None and labels is not None:
            decoder_input_ids = functional.pad(labels[:, :-1].clamp(min=PAD), (1, 0), value=START)
        loss = logits = None
        if decoder_input_ids is not None and self.config.decoder_layers:
            logits = self._correct(decoder_input_ids, tagged, cache)
        if labels is not None:
            loss = joint_loss(
                self.config,
                tagged,
                logits,
                labels=labels,
                tag_labels=tag_labels,
                answer_positions=answer_positions,
                answerable=answerable,
                sentence_labels=sentence_labels,
                referent_positions=referent_positions,
            )
        return TagAndCorrectOutput(
            loss=loss,
            logits=logits,
            tag_logits=tagged.tag_logits,
            span_logits=tagged.span_logits,
            answerable_logits=tagged.answerable_logits,
            sentence_logits=tagged.sentence_logits,
            cache=cache,
        )

    def tag(
        self, input_ids: Tensor | None, attention_mask: Tensor | None = None, **inputs: Any
    ) -> TaggerOutput:
        """The first stage alone."""
        if input_ids is None:
            raise ValueError("input_ids is required")
        if attention_mask is None:
            attention_mask = input_ids.ne(self.config.pad_token_id or 0).long()
        tagged = self.encoder(input_ids, attention_mask, **inputs)
        if not self.training and not tagged.passage_mask.any(-1).all():
            raise ValueError("a row has no passage: encode it as tokenizer(question, passage)")
        return tagged

    def _correct(
        self, previous: Tensor, tagged: TaggerOutput, cache: EncoderDecoderCache | None = None
    ) -> Tensor:
        if isinstance(self.encoder, PaperTagger):
            # One matrix embeds question, passage and tuple, and scores the output (4.2.2).
            states = self.corrector(self.encoder.embedding(previous), tagged, cache)
            return functional.linear(states, self.encoder.embedding.weight)
        states = self.corrector(self.copy_or_glue.embed(previous, tagged), tagged, cache)
        return self.copy_or_glue.score(states, previous, tagged)

    @torch.no_grad()
    def generate(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        keyword_features: Tensor | None = None,
        sentence_ids: Tensor | None = None,
        *,
        encoder_outputs: TaggerOutput | None = None,
        tagging_only: bool = False,
        return_dict_in_generate: bool = False,
        **options: Any,
    ) -> Tensor | TupleOutput:
        """Write each pair's tuple as token ids, with `<split>` between its fields.

        `tagging_only` gives the tagger's tuple without running the corrector. `options` are the
        usual ones of transformers, such as `num_beams`, `num_return_sequences` and `use_cache`.
        """
        tagged = encoder_outputs or self.tag(
            input_ids,
            attention_mask,
            token_type_ids=token_type_ids,
            keyword_features=keyword_features,
            sentence_ids=sentence_ids,
        )
        tagging_only = tagging_only or not self.config.decoder_layers
        tags = tagged.tag_logits.argmax(-1) * tagged.passage_mask
        details: dict[str, Any] = {}
        if tagging_only:
            outputs = draft(tags, self.config.first_copy)
        elif self._is_plain_greedy(options):
            outputs = verified(
                draft(tags, self.config.first_copy), tagged, self._correct, self.config
            )
        else:
            searched = self._search(input_ids, tagged, **options)
            outputs = searched["sequences"]
            details = {key: searched.get(key) for key in ("sequences_scores", "scores", "logits")}
        rows = torch.arange(len(outputs), device=tags.device) // (len(outputs) // len(tags))
        if self.config.copies or tagging_only:
            sequences, sources = resolve(outputs, input_ids[rows], self.config)
        else:
            sequences, sources = outputs, torch.full_like(outputs, -1)
        if not return_dict_in_generate:
            return sequences
        tagged = tagged if len(rows) == len(tags) else tagged.select(rows)
        return TupleOutput(
            sequences=sequences,
            source_positions=sources,
            tags=tags[rows],
            confidence=self._confidence(tagged, None if tagging_only else outputs),
            answer_positions=tagged.answer_positions,
            **details,
        )

    def _is_plain_greedy(self, options: dict[str, Any]) -> bool:
        """Whether checking the tagger's draft gives just what the general search would."""
        settings = vars(self.generation_config) | options
        plain = {"num_beams": 1, "max_length": MAX_TUPLE_TOKENS}
        changed = {name for name, value in settings.items() if value and plain.get(name) != value}
        return self.config.copies and all(n[0] == "_" for n in changed - _SET_BY_THE_MODEL)

    def _search(self, input_ids: Tensor, tagged: TaggerOutput, **options: Any) -> ModelOutput:
        given = options.pop("logits_processor", None) or []
        searched: Any = super().generate(
            input_ids,
            # Beam search expands this in place, so it gets a copy.
            encoder_outputs=TaggerOutput(memory=tagged.memory, passage_mask=tagged.passage_mask),
            logits_processor=LogitsProcessorList([WellFormedTuple(self.config), *given]),
            decoder_start_token_id=START,
            bos_token_id=START,
            eos_token_id=END,
            pad_token_id=PAD,
            return_dict_in_generate=True,
            **options,
        )
        # Beam search fills finished rows with END where the padding id is 0.
        ended = (searched.sequences == END).long()
        searched.sequences = searched.sequences.masked_fill(ended.cumsum(-1) > ended, PAD)
        return searched

    def _confidence(self, tagged: TaggerOutput, outputs: Tensor | None) -> Tensor:
        if tagged.confidence is not None:
            return tagged.confidence
        if outputs is None:
            chosen = tagged.tag_logits.float().log_softmax(-1).amax(-1)
            return (chosen * tagged.passage_mask).sum(-1).exp()
        logits = self._correct(outputs[:, :-1], tagged).float()
        surprise = functional.cross_entropy(
            logits.mT, outputs[:, 1:], ignore_index=PAD, reduction="none"
        )
        return surprise.sum(-1).neg().exp()
