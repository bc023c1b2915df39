"""`Extractor`: the one way from strings to assertions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import PreTrainedTokenizerBase

from .answering.ranking import Ranking
from .answering.rounds import Rounds
from .answering.tasks import Chunk, tasks_for
from .assertions import Assertion
from .checkpoints import BUNDLED_CHECKPOINT, load_checkpoint
from .errors import InputError
from .files import require_unicode, text_field
from .hardware import attention_for_any_shape, default_device, use_one_thread_after_fork
from .int8 import suits_int8, use_int8
from .model import TagAndCorrectModel, TagAndCorrectProcessor
from .model.processing import QuestionTooLong
from .model.publishing import Publishing

MAX_PASSAGE_CHARACTERS = 2_000_000
Passages = str | Sequence[str]
Pair = tuple[str, Passages] | Mapping[str, Any]

# Pairs are read ahead this far, so that windows of like length can share a batch.
_PAIRS_AHEAD = 256
_CHARACTERS_AHEAD = 500_000


class Extractor(Publishing):
    """Finds the fact that answers a question, as a tuple with offsets and a score."""

    def __init__(
        self,
        model: TagAndCorrectModel,
        tokenizer: PreTrainedTokenizerBase,
        *,
        keywords: bool | None = None,
    ) -> None:
        use_one_thread_after_fork()
        self.model = model.eval()
        self.processor = TagAndCorrectProcessor(tokenizer, model.config)
        self.keywords = model.config.use_keywords if keywords is None else keywords

    @classmethod
    def from_pretrained(
        cls,
        name: str | Path = BUNDLED_CHECKPOINT,
        *,
        device: str | torch.device | None = None,
        dtype: torch.dtype | None = None,
        keywords: bool | None = None,
    ) -> "Extractor":
        """Load the bundled checkpoint, a folder or a Hub id, on a GPU if there is one.

        The default precision is the fastest that suits the device; `dtype` sets the encoder's.
        `keywords` says whether the model is given the question's keyword features.
        """
        return cls.on_device(*load_checkpoint(name), device=device, dtype=dtype, keywords=keywords)

    @classmethod
    def on_device(
        cls,
        model: TagAndCorrectModel,
        tokenizer: PreTrainedTokenizerBase,
        *,
        device: str | torch.device | None = None,
        dtype: torch.dtype | None = None,
        keywords: bool | None = None,
    ) -> "Extractor":
        """As `from_pretrained`, for a float32 model that is already loaded. It changes in place."""
        device = torch.device(device or default_device())
        if dtype is None and device.type == "cuda" and torch.cuda.is_bf16_supported(False):
            dtype = torch.bfloat16
        if dtype not in (None, torch.float32):
            model.encoder.lower_precision(dtype)
        elif not dtype and suits_int8(model, device):
            use_int8(model)
        return cls(model.to(device), tokenizer, keywords=keywords)

    def save_pretrained(self, folder: str | Path, **options: Any) -> None:
        """Write the model, its code and its tokenizer. `push_to_hub` uploads the same."""
        self.processor.tokenizer.save_pretrained(folder)
        self.model.save_pretrained(folder, **options)

    def extract(self, question: str, passage: Passages, **options: Any) -> list[Assertion]:
        """The best facts in one passage or several, or `[]`. The options are those of `stream`."""
        return next(self.stream([(question, passage)], **options))

    def stream(
        self,
        pairs: Iterable[Pair],
        *,
        top_k: int = 1,
        threshold: float | None = None,
        num_beams: int = 1,
        tagging_only: bool = False,
        max_answer_tokens: int | None = None,
    ) -> Iterator[list[Assertion]]:
        """Answer `(question, passage)` pairs, or mappings with those keys, lazily and in order.

        Each result holds up to `top_k` different facts that score `threshold` or more, best first.
        The default threshold is the checkpoint's; 0 always answers. A bad pair raises `InputError`
        once the results before it are out.
        """
        if top_k < 1 or num_beams < 1:
            raise InputError("top_k and num_beams must be 1 or more")
        if max_answer_tokens is not None and max_answer_tokens < 1:
            raise InputError("the longest answer must be 1 token or more")
        decoding = {"num_beams": num_beams, "tagging_only": tagging_only}
        threshold = self.checked_threshold(threshold)
        rounds = Rounds(self.model, self.processor, threshold, decoding, max_answer_tokens)
        return (
            found.best
            for chunk in self._chunks(pairs)
            for found in self._answer(chunk, rounds, top_k)
        )

    def checked_threshold(self, threshold: float | None) -> float:
        """None stands for the checkpoint's."""
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"the threshold must be between 0 and 1, not {threshold}")
        return self.model.config.threshold if threshold is None else threshold

    def check(self, pair: Pair) -> tuple[str, list[str]]:
        """The pair's question and passages, or an `InputError` that says what is wrong with it."""
        if isinstance(pair, Mapping):
            pair = text_field(pair, "question"), text_field(pair, "passage", "context")
        if isinstance(pair, str) or len(pair) != 2:
            raise InputError("expected a (question, passage) pair")
        question, given = pair
        single = isinstance(given, str | bytes) or not isinstance(given, Iterable)
        passages: list[Any] = [given] if single else list(given)
        _check_text(question, "the question")
        for index, passage in enumerate(passages):
            _check_text(passage, "the passage" if single else f"passage {index}")
        try:
            self.processor.check_question(question)
        except QuestionTooLong as error:
            raise InputError(str(error)) from None
        return question, passages

    def _chunks(self, pairs: Iterable[Pair]) -> Iterator[Chunk]:
        chunk: Chunk = []
        characters = 0
        try:
            for pair in pairs:
                chunk.append(self.check(pair))
                characters += sum(map(len, chunk[-1][1]))
                if len(chunk) == _PAIRS_AHEAD or characters >= _CHARACTERS_AHEAD:
                    yield chunk
                    chunk, characters = [], 0
        except InputError:
            yield chunk
            raise
        yield chunk

    def _answer(self, chunk: Chunk, rounds: Rounds, top_k: int) -> list[Ranking]:
        results = [Ranking(top_k) for _ in chunk]
        tasks = tasks_for(self.processor, chunk, results, keywords=self.keywords)
        with attention_for_any_shape():
            rounds.run(tasks, top_k)
        return results


def _check_text(text: object, name: str) -> None:
    if not isinstance(text, str):
        raise InputError(f"{name} is not text but {type(text).__name__}")
    if len(text) > MAX_PASSAGE_CHARACTERS:
        limit = f"the limit is {MAX_PASSAGE_CHARACTERS:,}"
        raise InputError(f"{name} has {len(text):,} characters; {limit}")
    if not require_unicode(text, name).strip():
        raise InputError(f"{name} is empty")
