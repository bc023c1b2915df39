import pickle

import pytest
import torch
from samples import ROWS

from tag_and_correct import Extractor
from tag_and_correct.hardware import cpu_has_int8
from tag_and_correct.int8 import Int8Linear, Kernel

pytestmark = pytest.mark.skipif(not cpu_has_int8(), reason="the processor lacks VNNI")
PAIRS = [(row.question, row.passage) for row in ROWS if row.answerable]


@pytest.fixture
def layer():
    torch.manual_seed(0)
    linear, states = torch.nn.Linear(64, 48), torch.randn(37, 64)
    states[:, 5] = 40 + 10 * states[:, 5]
    return linear, Int8Linear(Kernel([linear], torch.stack(states.aminmax(dim=0)))), states


@torch.inference_mode()
def test_is_close_to_float_despite_an_outlier_channel(layer):
    linear, fast, states = layer
    assert 0 < (fast(states) - linear(states)).abs().mean() < 0.02


@torch.inference_mode()
def test_a_row_does_not_depend_on_its_batch(layer):
    _, fast, states = layer
    assert torch.equal(fast(states)[3:5], fast(states[3:5]))
    assert torch.equal(pickle.loads(pickle.dumps(fast))(states), fast(states))


def test_with_gradients_it_is_the_float_layer(layer):
    linear, fast, states = layer
    assert torch.equal(fast(states), linear(states))


def test_the_default_is_int8_and_agrees_with_float32(bundled):
    exact = Extractor.from_pretrained(device="cpu", dtype=torch.float32)
    kinds = [{type(module) for module in e.model.modules()} for e in (bundled, exact)]
    assert Int8Linear in kinds[0] - kinds[1]
    for (fast,), (slow,) in zip(
        *(e.stream(PAIRS, threshold=0) for e in (bundled, exact)), strict=True
    ):
        assert fast.fields == slow.fields
        assert fast.score == pytest.approx(slow.score, abs=0.05)
