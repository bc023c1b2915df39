"""The model and tokenizer that a run starts from."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers import AutoModel, AutoTokenizer, PreTrainedTokenizerBase, PreTrainedTokenizerFast

from ..checkpoints import BUNDLED_CHECKPOINT, load_checkpoint
from ..errors import InputError
from ..model import TagAndCorrectConfig, TagAndCorrectModel
from ..model.backbone import LAYER_LISTS
from ..model.configuration import END, SPLIT_TOKEN, START
from .arguments import Recipe

Built = tuple[TagAndCorrectModel, PreTrainedTokenizerBase]
_MEASURED = ("calibration", "has_input_ranges", "training_run")


def starting_point(recipe: Recipe, texts: Callable[[], Iterable[str]]) -> Built:
    """`texts` gives what a new tokenizer learns from, should one be needed."""
    if recipe.model:
        return load_checkpoint(recipe.model)
    config = TagAndCorrectConfig.from_pretrained(recipe.preset or BUNDLED_CHECKPOINT)
    if not recipe.preset:
        # The bundled model's shape, without what was measured on its weights.
        config.update({name: getattr(TagAndCorrectConfig, name) for name in _MEASURED})
    if recipe.encoder:
        return build_on_encoder(config, recipe.encoder)
    if config.copies:
        raise InputError(f"the preset {recipe.preset} needs --encoder")
    return build_from_scratch(config, texts())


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
    if isinstance(pretrained, TagAndCorrectModel):
        raise InputError(f"{encoder!r} is a whole checkpoint: give it as --model")
    marks = original.cls_token_id, original.sep_token_id, original.pad_token_id
    if None in marks or pretrained.config.is_encoder_decoder:
        raise InputError(f"{encoder!r} is not an encoder with CLS, SEP and padding tokens")
    # RoBERTa's first two positions are not for tokens.
    positions = getattr(pretrained.config, "max_position_embeddings", 512) - 2
    config.window_size = min(config.window_size, positions)
    config.max_question_tokens = min(config.max_question_tokens, config.window_size // 2)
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
