"""The second stage of answering: from candidate answers to assertions."""

from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from ..assertions import Assertion
from ..model import TagAndCorrectModel, TagAndCorrectProcessor
from ..model.decoding import TupleOutput
from ..model.pretrained_tagger import PretrainedTagger
from .assembly import assemble
from .reading import Candidate


@torch.inference_mode()
def write(
    model: TagAndCorrectModel,
    processor: TagAndCorrectProcessor,
    candidates: list[Candidate],
    decoding: dict[str, Any],
) -> list[Assertion]:
    """Tag and correct one batch."""
    device = model.device
    inputs: dict[str, Any] = processor.batch([candidate.window for candidate in candidates], device)
    if isinstance(model.encoder, PretrainedTagger):
        inputs["encoder_outputs"] = model.encoder.tag_read(
            inputs["input_ids"],
            inputs["attention_mask"],
            states=pad_sequence([c.states for c in candidates], batch_first=True),  # type: ignore[misc]
            answer=inputs["input_ids"].new_tensor([c.answer for c in candidates]),
            confidence=torch.tensor([c.score for c in candidates], device=device),
        )
    output = model.generate(**inputs, return_dict_in_generate=True, **decoding)
    assert isinstance(output, TupleOutput)
    steps = torch.stack([output.sequences, output.source_positions], dim=-1).tolist()
    return [
        assemble(processor, c.task.passage, c.window, own, c.answer, c.referent, score)
        for c, own, score in zip(candidates, steps, output.confidence.tolist(), strict=True)
    ]
