"""A new model and its tokenizer, from a preset's config."""

import json
from collections.abc import Iterable
from typing import Any

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers import AutoModel, AutoTokenizer, PreTrainedTokenizerBase, PreTrainedTokenizerFast

from ..errors import InputError
from ..model import TagAndCorrectConfig, TagAndCorrectModel
from ..model.backbone import LAYER_LISTS
from ..model.configuration import END, SPLIT_TOKEN, START

Built = tuple[TagAndCorrectModel, PreTrainedTokenizerBase]


def build_from_scratch(config: TagAndCorrectConfig, texts: Iterable[str]) -> Built:
    """The paper's model, with one BPE vocabulary for question, passage and tuple (4.2.1)."""
    bpe = Tokenizer(models.BPE())
    bpe.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    bpe.decoder = decoders.ByteLevel()
    bpe.post_processor = processors.TemplateProcessing(
        single="[CLS] $A [SEP]",
        pair="[CLS] $A [SEP] $B:1 [SEP]:1",
        special_tokens=[("[CLS]", START), ("[SEP]", END)],
    )
    trainer = trainers.BpeTrainer(
        vocab_size=config.vocab_size,
        special_tokens=["[PAD]", "[CLS]", "[SEP]", SPLIT_TOKEN],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    bpe.train_from_iterator(texts, trainer)
    tokenizer = _with_split_token(
        bpe,
        pad_token="[PAD]",
        cls_token="[CLS]",
        sep_token="[SEP]",
        model_input_names=["input_ids", "attention_mask"],
    )
    config.vocab_size = len(tokenizer)
    return TagAndCorrectModel(config), tokenizer


def build_on_encoder(config: TagAndCorrectConfig, encoder: str) -> Built:
    """A model around a pretrained encoder, given as a folder or a Hub id."""
    try:
        pretrained = AutoModel.from_pretrained(encoder, dtype="float32")
        original = AutoTokenizer.from_pretrained(encoder)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load the encoder {encoder!r}") from error
    tokenizer = _with_split_token(
        original.backend_tokenizer,
        **original.special_tokens_map,
        model_input_names=original.model_input_names,
        model_max_length=original.model_max_length,
    )
    glue = {
        word: tokenizer.encode(f" {word}", add_special_tokens=False) for word in config.glue_words
    }
    if split := [
        word for word, ids in glue.items() if len(ids) != 1 or ids[0] == tokenizer.unk_token_id
    ]:
        raise InputError(f"a glue word must be one token of {encoder!r}; these are not: {split}")
    pretrained.config.name_or_path = ""
    pretrained.config.architectures = None
    config.update(
        {
            "encoder_config": pretrained.config,
            "vocab_size": len(tokenizer),
            "hidden_size": pretrained.config.hidden_size,
            "num_attention_heads": pretrained.config.num_attention_heads,
            "glue_token_ids": [ids[0] for ids in glue.values()],
            "sentence_head_layers": [
                depth
                for depth in config.sentence_head_layers
                if depth < pretrained.config.num_hidden_layers
                and pretrained.config.model_type in LAYER_LISTS
            ],
            "pad_token_id": tokenizer.pad_token_id,
            "cls_token_id": tokenizer.cls_token_id,
            "sep_token_id": tokenizer.sep_token_id,
            "split_token_id": tokenizer.convert_tokens_to_ids(SPLIT_TOKEN),
        }
    )
    config.sentence_cuts = config.sentence_cuts[: len(config.sentence_head_layers)]
    model = TagAndCorrectModel(config)
    backbone = model.get_submodule("encoder.backbone")
    weights = pretrained.state_dict()
    backbone.load_state_dict({name: weights[name] for name in backbone.state_dict()})
    return model, tokenizer


def _with_split_token(backend: Tokenizer, **settings: Any) -> PreTrainedTokenizerBase:
    """Make `<split>` a plain vocabulary entry: decoding keeps it, and no text encodes to it."""
    state = json.loads(backend.to_str())
    state["added_tokens"] = [t for t in state["added_tokens"] if t["content"] != SPLIT_TOKEN]
    vocabulary = state["model"]["vocab"]
    if isinstance(vocabulary, dict):
        vocabulary.setdefault(SPLIT_TOKEN, backend.get_vocab_size())
    else:
        vocabulary.append([SPLIT_TOKEN, -1e4])
    return PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(json.dumps(state)),
        split_special_tokens=True,
        **settings,
    )
