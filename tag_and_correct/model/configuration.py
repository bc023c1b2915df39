"""The model's configuration. The defaults are the paper's (section 4.2.2)."""

from typing import Any

from transformers import AutoConfig, PreTrainedConfig

SPLIT_TOKEN = "<split>"
# The corrector's first four outputs, whether the rest are a vocabulary or glue words and positions.
PAD, START, END, SPLIT = range(4)
FIRST_GLUE = 4
IGNORED = -100
MAX_TUPLE_TOKENS = 160
FORMAT_VERSION = 2


class NewerFormat(ValueError):
    pass


class TagAndCorrectConfig(PreTrainedConfig):
    """Without `encoder_config` this is the paper's model, which writes from a vocabulary.

    With it, a pretrained encoder reads the pair, heads find the short answer, and the corrector
    copies passage tokens or takes a glue word.
    """

    model_type = "tag-and-correct"
    sub_configs = {"encoder_config": AutoConfig}

    encoder_config: dict | PreTrainedConfig | None = None
    vocab_size: int = 37000
    hidden_size: int = 512
    intermediate_size: int = 2048
    num_attention_heads: int = 8
    encoder_layers: int = 2
    tagging_layers: int = 4
    decoder_layers: int = 6
    dropout: float = 0.1
    # The paper's ablations (section 4.4). Its `Tagging only` is `decoder_layers=0`.
    reads_question: bool = True
    semantic_tags: bool = True

    window_size: int = 384
    max_question_tokens: int = 128
    max_answer_tokens: int = 48
    max_arguments: int = 4
    glue_words: list[str] | tuple[str, ...] = ()
    glue_token_ids: list[int] | tuple[int, ...] = ()
    threshold: float = 0.0
    # The weights of `heads.calibrated`. These leave the heads' probabilities as they are.
    calibration: list[float] | tuple[float, ...] = (1.0, 0.0, 0.0, 1.0, 0.0)
    finds_referents: bool = False
    referent_threshold: float = 0.5
    has_input_ranges: bool = False

    sentence_head_layers: list[int] | tuple[int, ...] = ()
    # For each of those heads, the probability below which a sentence is dropped. Empty drops none.
    sentence_cuts: list[float] | tuple[float, ...] = ()
    use_keywords: bool = False
    # How many ids the keyword label, the tag and the dependency label have. Id 0 is "not given".
    keyword_feature_sizes: list[int] | tuple[int, ...] = (3, 64, 96)
    keyword_dropout: float = 0.5

    tag_loss_weight: float = 3.0
    answer_loss_weight: float = 1.0
    sentence_loss_weight: float = 1.0

    pad_token_id: int | None = PAD
    cls_token_id: int = START
    sep_token_id: int = END
    split_token_id: int = SPLIT
    is_encoder_decoder: bool = True
    tie_word_embeddings: bool = False
    format_version: int = FORMAT_VERSION
    # What the model card says of the run that gave these weights.
    training_run: dict | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise NewerFormat(
                f"the checkpoint has format version {self.format_version}, and this release reads "
                f"up to {FORMAT_VERSION}: upgrade tag-and-correct"
            )
        if isinstance(self.encoder_config, dict):
            self.encoder_config = AutoConfig.for_model(**self.encoder_config)
        super().__post_init__(**kwargs)

    @property
    def copies(self) -> bool:
        """Whether the corrector points at passage tokens, and the answer heads exist."""
        return self.encoder_config is not None

    @property
    def first_copy(self) -> int:
        """The corrector's output that copies position 0 of the input."""
        return FIRST_GLUE + len(self.glue_token_ids)

    @property
    def tag_names(self) -> list[str]:
        """The semantic BIO tags (section 3.4.1): `O`, then a begin and an inside tag per field."""
        if not self.semantic_tags:
            return ["O", "B", "I"]
        roles = ["S", "P", *(f"A{number}" for number in range(self.max_arguments))]
        return ["O", *(f"{role}-{place}" for role in roles for place in "BI")]


def tag_id(field: int, inside: bool) -> int:
    return 1 + 2 * field + inside


def tag_field(tag: int) -> int:
    """The field of the tuple that a tag belongs to, or -1 for `O`."""
    return (tag - 1) // 2
