"""`Extractor`: the one way from strings to assertions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from transformers import PreTrainedTokenizerBase

from .assembly import Passage, assemble
from .assertions import Assertion
from .checkpoints import BUNDLED_CHECKPOINT, load_checkpoint
from .errors import InputError
from .files import require_unicode, text_field
from .hardware import attention_for_any_shape
from .model import TagAndCorrectModel, TagAndCorrectProcessor
from .model.decoding import TupleOutput
from .model.processing import QuestionTooLong, Window
from .ranking import Ranking

MAX_PASSAGE_CHARACTERS = 2_000_000
Passages = str | Sequence[str]
Pair = tuple[str, Passages] | Mapping[str, Any]

# Pairs are read ahead this far, so that windows of like length can share a batch.
_PAIRS_AHEAD = 256
_CHARACTERS_AHEAD = 500_000
_TOKENS_PER_BATCH = {"cpu": 4096, "cuda": 65536}


@dataclass(frozen=True)
class _Job:
    window: Window
    passage: Passage
    found: Ranking
    """Shared by all the windows of one pair."""


class Extractor:
    """Finds the fact that answers a question, as a tuple with offsets and a score."""

    def __init__(self, model: TagAndCorrectModel, tokenizer: PreTrainedTokenizerBase) -> None:
        self.model = model.eval()
        self.processor = TagAndCorrectProcessor(tokenizer, model.config)

    @classmethod
    def from_pretrained(
        cls,
        name: str | Path = BUNDLED_CHECKPOINT,
        *,
        device: str | torch.device | None = None,
        dtype: torch.dtype = torch.float32,
    ) -> "Extractor":
        """Load the bundled checkpoint, a folder or a Hub id, on CUDA if there is one.

        `dtype` is the precision of the encoder; the heads and the corrector stay in float32.
        """
        model, tokenizer = load_checkpoint(name)
        if dtype != torch.float32:
            model.encoder.lower_precision(dtype)
        device = device or ("cuda" if torch.cuda.is_available() else "cpu")
        return cls(model.to(device), tokenizer)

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
    ) -> Iterator[list[Assertion]]:
        """Answer `(question, passage)` pairs, or mappings with those keys, lazily and in order.

        Each result holds up to `top_k` different facts that score `threshold` or more, best first.
        The default threshold is the checkpoint's; 0 always answers. A bad pair raises `InputError`
        once the results before it are out.
        """
        threshold = self.model.config.threshold if threshold is None else threshold
        if not 0 <= threshold <= 1:
            raise InputError(f"the threshold must be between 0 and 1, not {threshold}")
        if top_k < 1 or num_beams < 1:
            raise InputError("top_k and num_beams must be 1 or more")
        decoding = {"num_beams": num_beams, "tagging_only": tagging_only}
        return (
            found.best
            for chunk in self._chunks(pairs)
            for found in self._answer(chunk, top_k, threshold, decoding)
        )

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

    def _chunks(self, pairs: Iterable[Pair]) -> Iterator[list[tuple[str, list[str]]]]:
        chunk: list[tuple[str, list[str]]] = []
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

    def _answer(
        self,
        chunk: list[tuple[str, list[str]]],
        top_k: int,
        threshold: float,
        decoding: dict[str, Any],
    ) -> list[Ranking]:
        results = [Ranking(top_k) for _ in chunk]
        jobs = [
            _Job(window, passage, found)
            for (question, texts), found in zip(chunk, results, strict=True)
            for passage in map(Passage, texts, range(len(texts)))
            for window in self.processor.windows(question, passage.text)
        ]
        budget = _TOKENS_PER_BATCH.get(self.model.device.type, _TOKENS_PER_BATCH["cpu"])
        waiting = iter(sorted(jobs, key=lambda job: -len(job.window.input_ids)))
        for longest in waiting:
            others = max(budget // len(longest.window.input_ids) - 1, 0)
            with attention_for_any_shape():
                self._run([longest, *islice(waiting, others)], threshold, decoding)
        return results

    @torch.inference_mode()
    def _run(self, jobs: list[_Job], threshold: float, decoding: dict[str, Any]) -> None:
        batch = self.processor.batch([job.window for job in jobs])
        inputs = {name: tensor.to(self.model.device) for name, tensor in batch.items()}
        input_ids, tagged = inputs["input_ids"], self.model.tag(**inputs)
        if tagged.confidence is not None:
            # The answer heads already know which windows are not worth a tuple.
            rows = (tagged.confidence >= threshold).nonzero().flatten()
            jobs = [jobs[row] for row in rows.tolist()]
            input_ids, tagged = input_ids[rows], tagged.select(rows)
        if not jobs:
            return
        output = self.model.generate(
            input_ids, encoder_outputs=tagged, return_dict_in_generate=True, **decoding
        )
        assert isinstance(output, TupleOutput)
        steps = torch.stack([output.sequences, output.source_positions], dim=-1).tolist()
        answers = output.answer_positions
        for row, (job, score) in enumerate(zip(jobs, output.confidence.tolist(), strict=True)):
            if score >= threshold:
                answer = None if answers is None else answers[row].tolist()
                fact = assemble(self.processor, job.passage, job.window, steps[row], answer, score)
                job.found.add(fact)


def _check_text(text: object, name: str) -> None:
    if not isinstance(text, str):
        raise InputError(f"{name} is not text but {type(text).__name__}")
    if len(text) > MAX_PASSAGE_CHARACTERS:
        limit = f"the limit is {MAX_PASSAGE_CHARACTERS:,}"
        raise InputError(f"{name} has {len(text):,} characters; {limit}")
    if not require_unicode(text, name).strip():
        raise InputError(f"{name} is empty")
