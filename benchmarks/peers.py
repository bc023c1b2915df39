"""The readers that `speed.py` times us against. Each turns (question, passage) pairs into answers.

They get what we get: windows sorted by length, in batches of about as many tokens.
"""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor
from transformers import AutoModelForQuestionAnswering, AutoModelForSeq2SeqLM, AutoTokenizer

from tag_and_correct.model.heads import best_answer
from tag_and_correct.model.processing import pad

DISTILBERT = "distilbert/distilbert-base-cased-distilled-squad"
ROBERTA = "deepset/roberta-base-squad2"
FLAN_T5 = "google/flan-t5-base"
WINDOW, STRIDE, MAX_ANSWER_TOKENS, TOKENS_PER_BATCH = 384, 96, 30, 2048

Pairs = Sequence[tuple[str, str]]
Reader = Callable[[Pairs], list[str]]
Logits = Callable[[Tensor, Tensor], Tensor]
"""From ids and a mask to (batch, 2, length) start and end logits."""


def span_reader(name: str, logits_of: Logits) -> Reader:
    tokenizer = AutoTokenizer.from_pretrained(name)

    @torch.inference_mode()
    def read(pairs: Pairs) -> list[str]:
        windows = [(n, window) for n, pair in enumerate(pairs) for window in _windows(*pair)]
        best = [(-torch.inf, "")] * len(pairs)
        for batch in _batches([len(ids) for _, (ids, _, _) in windows]):
            ids, inside, offsets = zip(*(windows[n][1] for n in batch), strict=True)
            mask = pad([[1] * len(row) for row in ids], 0)
            logits = logits_of(pad(ids, tokenizer.pad_token_id), mask).float()
            logits = logits.masked_fill(pad(inside, 0)[:, None] == 0, -1e9)
            answers = best_answer(logits, MAX_ANSWER_TOKENS)
            scores = logits.gather(2, answers[..., None]).sum((1, 2)).tolist()
            for n, at, (first, last), score in zip(
                batch, offsets, answers.tolist(), scores, strict=True
            ):
                pair = windows[n][0]
                best[pair] = max(best[pair], (score, pairs[pair][1][at[first][0] : at[last][1]]))
        return [answer for _, answer in best]

    def _windows(question: str, passage: str) -> Iterator[tuple[list, list, list]]:
        whole = tokenizer(question, passage, verbose=False).encodings[0]
        ids, offsets, parts = whole.ids, whole.offsets, whole.sequence_ids
        first, count = parts.index(1), parts.count(1)
        room = WINDOW - (len(ids) - count)
        for start in range(first, first + max(count - STRIDE, 1), room - STRIDE):
            end = min(start + room, first + count)
            kept = [*range(first), *range(start, end), *range(first + count, len(ids))]
            yield [ids[n] for n in kept], [parts[n] == 1 for n in kept], [offsets[n] for n in kept]

    return read


def in_torch(name: str, dtype: torch.dtype) -> Reader:
    model = AutoModelForQuestionAnswering.from_pretrained(name, dtype=dtype)
    return span_reader(name, lambda ids, mask: torch.stack(model(ids, mask)[:2], dim=1))


def in_onnxruntime_int8(name: str) -> Reader:
    model = AutoModelForQuestionAnswering.from_pretrained(name)
    example = torch.ones(2, 16, dtype=torch.long)
    shape = {0: torch.export.Dim("batch"), 1: torch.export.Dim("length", max=512)}
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    with tempfile.TemporaryDirectory() as folder:
        plain, int8 = Path(folder, "plain.onnx"), Path(folder, "int8.onnx")
        program = torch.onnx.export(
            model, (example, example.clone()), dynamic_shapes=(shape, shape), verbose=False
        )
        program.save(plain)
        quantize_dynamic(plain, int8)
        session = onnxruntime.InferenceSession(int8, options)

    def logits_of(ids: Tensor, mask: Tensor) -> Tensor:
        outputs = session.run(None, {"input_ids": ids.numpy(), "attention_mask": mask.numpy()})
        return torch.stack([torch.from_numpy(output) for output in outputs], dim=1)

    return span_reader(name, logits_of)


def generative(name: str, dtype: torch.dtype) -> Reader:
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForSeq2SeqLM.from_pretrained(name, dtype=dtype)

    def read(pairs: Pairs) -> list[str]:
        prompts = [f"question: {question} context: {passage}" for question, passage in pairs]
        answers = {}
        for batch in _batches(list(map(len, tokenizer(prompts, verbose=False).input_ids))):
            inputs = tokenizer([prompts[n] for n in batch], padding=True, return_tensors="pt")
            written = model.generate(**inputs, max_new_tokens=MAX_ANSWER_TOKENS)
            answers |= zip(batch, tokenizer.batch_decode(written, True), strict=True)
        return [answers[n] for n in range(len(pairs))]

    return read


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    waiting = iter(sorted(range(len(lengths)), key=lambda n: -lengths[n]))
    for longest in waiting:
        yield [longest, *islice(waiting, max(TOKENS_PER_BATCH // lengths[longest] - 1, 0))]
