import pickle

import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from samples import ROWS, STORED

from tag_and_correct import Extractor, TagAndCorrectConfig
from tag_and_correct.hardware import cpu_has_int8
from tag_and_correct.int8 import use_int8, uses_int8
from tag_and_correct.int8.attention import attended, with_overrun
from tag_and_correct.int8.forwards import Int8Forward
from tag_and_correct.int8.kernel import Kernel
from tag_and_correct.training.building import build_on_encoder
from tag_and_correct.training.ranges import renew_ranges

pytestmark = pytest.mark.skipif(not cpu_has_int8(), reason="the processor lacks VNNI")
PAIRS = [(row.question, row.passage) for row in ROWS if row.answerable]


@pytest.fixture
def layer():
    torch.manual_seed(0)
    linear, states = torch.nn.Linear(64, 48), torch.randn(37, 64)
    states[:, 5] = 40 + 10 * states[:, 5]
    return (
        linear,
        Int8Forward(linear, [Kernel([linear], torch.stack(states.aminmax(dim=0)))]),
        states,
    )


@torch.inference_mode()
def test_is_close_to_float_despite_an_outlier_channel(layer):
    linear, fast, states = layer
    assert 0 < (fast(states) - linear(states)).abs().mean() < 0.02


@torch.inference_mode()
def test_a_row_does_not_depend_on_its_batch(layer):
    _, fast, states = layer
    for rows in (slice(3, 5), slice(16, 32)):
        assert torch.equal(fast(states)[rows], fast(states[rows]))
    assert torch.equal(pickle.loads(pickle.dumps(fast))(states), fast(states))


@torch.inference_mode()
def test_a_first_call_under_autocast_packs_the_same_weights(layer):
    _, fast, states = layer
    twin = pickle.loads(pickle.dumps(fast))
    with torch.autocast("cpu", torch.bfloat16):
        twin(states)
    assert torch.equal(twin(states), fast(states))


def test_with_gradients_it_is_the_float_layer(layer):
    linear, fast, states = layer
    assert torch.equal(fast(states), linear(states))


def test_the_default_is_int8_and_agrees_with_float32(bundled):
    exact = Extractor.from_pretrained(device="cpu", dtype=torch.float32)
    assert uses_int8(bundled.model) and not uses_int8(exact.model)
    for (fast,), (slow,) in zip(
        *(e.stream(PAIRS, threshold=0) for e in (bundled, exact)), strict=True
    ):
        assert fast.fields == slow.fields
        assert fast.score == pytest.approx(slow.score, abs=0.05)


@given(st.lists(st.integers(1, 130), min_size=1, max_size=3), st.sampled_from([1.0, 12.0]))
def test_packed_attention_is_each_rows_own_however_large_the_scores(lengths, size):
    shape = sum(lengths[:-1]) + with_overrun(lengths[-1]), 3, 2, 8
    projected = size * torch.randn(shape, generator=torch.Generator().manual_seed(sum(lengths)))
    rows = projected[: sum(lengths)].split(lengths)
    attention = torch.nn.functional.scaled_dot_product_attention
    own = [attention(*row.permute(1, 2, 0, 3)).transpose(0, 1).flatten(1) for row in rows]
    mixed = attended(projected, lengths)[0, : sum(lengths)]
    torch.testing.assert_close(mixed, torch.cat(own), atol=2e-3, rtol=1e-3)


@pytest.mark.parametrize("family", ["Bert", "Roberta", "XLMRoberta", "DistilBert"])
@pytest.mark.parametrize("activation", ["gelu", "relu"])
def test_each_familys_layers_agree_with_their_float_form(family, activation, tmp_path):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "num_hidden_layers": 2}
    sizes |= {"hidden_act": activation, "activation": activation, "initializer_range": 0.1}
    config = getattr(transformers, f"{family}Config")(vocab_size=200, pad_token_id=0, **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(STORED / "format-2-base").save_pretrained(tmp_path)
    small = TagAndCorrectConfig(intermediate_size=32, tagging_layers=1, decoder_layers=0)
    extractor = Extractor(*build_on_encoder(small, str(tmp_path)))
    renew_ranges(extractor, ROWS * 25, None)
    model, processor = extractor.model, extractor.processor
    inputs = processor.batch([window for pair in PAIRS for window in processor.windows(*pair)])
    with torch.inference_mode():
        exact = model.encoder.read(**inputs).states
        use_int8(model)
        assert 0 < (model.encoder.read(**inputs).states - exact).abs().mean() < 0.05
