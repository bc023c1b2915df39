from copy import deepcopy
from random import Random

import pytest
import torch
from samples import MILL, RIVER, WITH_TUPLE

from tag_and_correct import Extractor
from tag_and_correct.model.backbone import run_layers
from tag_and_correct.model.layers import key_mask
from tag_and_correct.training.targets import Targets

QUESTION = "When was Orsk Mill founded?"


@pytest.fixture(scope="module")
def exact():
    return Extractor.from_pretrained(device="cpu", dtype=torch.float32)


def inputs_for(extractor, *passages):
    processor = extractor.processor
    return processor.batch([w for text in passages for w in processor.windows(QUESTION, text)])


@torch.inference_mode()
def test_packed_rows_equal_masked_ones(exact):
    layers = list(exact.model.encoder.backbone.encoder.layer[:2])
    generator = torch.Generator().manual_seed(0)
    states = torch.randn(3, 9, exact.model.config.hidden_size, generator=generator)
    kept = torch.rand(3, 9, generator=generator) < 0.7
    masked = layers[1](layers[0](states, key_mask(kept)), key_mask(kept))
    assert torch.allclose(run_layers(layers, states[kept], kept), masked[kept], atol=1e-4)


@torch.inference_mode()
def test_sentences_beside_the_point_never_reach_the_last_layer(exact):
    inputs = inputs_for(exact, f"{RIVER} {MILL} {RIVER}")
    kept = exact.model.encoder.read(**inputs).passage_mask
    text = exact.processor.tokenizer.decode(inputs["input_ids"][kept])
    assert "1911" in text and "lune" not in text


@torch.inference_mode()
def test_cutting_a_window_down_equals_masking_it(exact):
    passage = f"{RIVER} {MILL} {RIVER}"
    output = exact.model.generate(**inputs_for(exact, passage), return_dict_in_generate=True)
    (fact,) = exact.extract(QUESTION, passage)
    (text,) = exact.processor.tokenizer.batch_decode(output.sequences, skip_special_tokens=True)
    assert text == " <split> ".join(fact.fields).lower()
    assert output.confidence.item() == pytest.approx(fact.score, abs=1e-4)


def test_training_never_drops_a_labelled_sentence(exact):
    model = deepcopy(exact.model).train()
    for head in model.encoder.sentence_heads:
        torch.nn.init.constant_(head.score.bias, -50)
    targets = Targets(exact.processor)
    batch = targets.collate([targets.encode(row, Random(0)) for row in WITH_TUPLE * 3])
    # A label on a dropped token would cost about 1e9.
    assert model(**batch).loss < 1e4
    assert not model.config.has_input_ranges
