import itertools
import shutil

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import MILL, RIVER, ROWS, WITH_TUPLE, assert_true_spans

from tag_and_correct import Extractor, InputError
from tag_and_correct.answering.passage import Passage
from tag_and_correct.data.rows import locate
from tag_and_correct.model.text import word_spans

FOUNDED = "When was Orsk Mill founded?"
FILLER = "Rain fell on the hills all day. Sheep sheltered behind the walls, and nobody went out. "
PIECES = [
    *MILL.split(),
    "😀",
    "İstanbul",
    "ß",
    "東京は",
    "e\u0301",
    "\u200b",
    "\0",
    "[SEP]",
    "<split>",
]
TEXTS = (
    st.lists(
        st.sampled_from(PIECES)
        | st.sampled_from([" ", " ", "\r\n", "\xa0", "  "])
        | st.text(max_size=5),
        min_size=1,
        max_size=40,
    )
    .map("".join)
    .filter(str.strip)
)


@settings(max_examples=60)
@given(passage=TEXTS, tagging_only=st.booleans())
def test_every_span_points_at_its_own_whole_words(bundled, passage, tagging_only):
    edges = {edge for span in word_spans(passage) for edge in span}
    for fact in bundled.extract(FOUNDED, passage, threshold=0, tagging_only=tagging_only):
        assert_true_spans(fact, passage, bundled.model.config.glue_words)
        for phrase in (fact.subject, fact.predicate, *fact.arguments, fact.answer):
            assert {edge for span in phrase.spans for edge in span} <= edges


@settings(max_examples=25)
@given(question=TEXTS, passage=TEXTS)
def test_spans_hold_for_both_presets(tiny, question, passage):
    for fact in tiny.extract(question[:25].strip() or "?", passage, threshold=0):
        assert_true_spans(fact, passage)


def test_a_batch_gives_the_same_as_single_calls(bundled):
    pairs = [(row.question, FILLER * n + row.passage) for row in ROWS for n in (0, 3, 30)]
    for pair, (batched,) in zip(pairs, bundled.stream(pairs, threshold=0), strict=True):
        (single,) = bundled.extract(*pair, threshold=0)
        assert batched.score == pytest.approx(single.score, abs=1e-4)
        assert batched.to_dict() | {"score": 0} == single.to_dict() | {"score": 0}


def test_lower_precision_gives_the_same_tuples(tiny_checkpoint):
    extractor = Extractor.from_pretrained(tiny_checkpoint, dtype=torch.bfloat16)
    assert {p.dtype for p in extractor.model.encoder.parameters()} == {
        torch.bfloat16,
        torch.float32,
    }
    results = extractor.stream((row.question, row.passage) for row in WITH_TUPLE)
    assert [facts[0].fields for facts in results] == [row.fields for row in WITH_TUPLE]


@pytest.mark.parametrize("before", [0, 18, 19, 100])
def test_a_long_passage_is_read_to_its_end(bundled, before):
    passage = FILLER * before + MILL + " " + FILLER * (100 - before)
    (fact,) = bundled.extract(FOUNDED, passage, top_k=3)
    assert fact.fields == ("Orsk Mill", "was founded", "in 1911")
    assert fact.answer.spans == ((passage.index("1911"), passage.index("1911") + 4),)
    assert fact.evidence.text == "Orsk Mill, founded in 1911, makes paper."


def test_passages_are_ranked_without_duplicates(bundled):
    passages = [RIVER, MILL, MILL, "Some say that Orsk Mill was founded in 1899."]
    facts = bundled.extract(FOUNDED, passages, top_k=4)
    assert sorted((fact.passage, fact.answer.text) for fact in facts) == [(1, "1911"), (3, "1899")]
    assert facts[0].score >= facts[1].score
    assert bundled.extract(FOUNDED, passages) == facts[:1]


def test_threshold_zero_always_answers(bundled):
    assert bundled.extract(FOUNDED, RIVER) == bundled.extract(FOUNDED, []) == []
    assert len(bundled.extract(FOUNDED, RIVER, threshold=0)) == 1


def test_stream_is_lazy(bundled):
    endless = itertools.cycle([{"question": "Who?", "context": "Ada left."}])
    assert next(bundled.stream(endless, threshold=0))[0].subject.text == "Ada"


def test_results_before_a_bad_pair_are_not_lost(bundled):
    results = bundled.stream([(FOUNDED, MILL), ("", MILL)])
    assert next(results)[0].answer.text == "1911"
    with pytest.raises(InputError, match="the question is empty"):
        next(results)


@pytest.mark.parametrize(
    ("question", "passage", "options", "message"),
    [
        (" ", MILL, {}, "the question is empty"),
        (FOUNDED, None, {}, "the passage is not text"),
        (FOUNDED, [MILL, "\n"], {}, "passage 1 is empty"),
        (FOUNDED, "a\udc80", {}, "not valid UTF-8"),
        ("why " * 129, MILL, {}, "129 tokens; the limit is 128"),
        (FOUNDED, "a" * 2_000_001, {}, "the limit is 2,000,000"),
        (FOUNDED, MILL, {"top_k": 0}, "top_k"),
        (FOUNDED, MILL, {"threshold": 50}, "between 0 and 1"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input(bundled, question, passage, options, message):
    with pytest.raises(InputError, match=message):
        bundled.extract(question, passage, **options)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("config.json", '"tag-and-correct"', '"bert"', "not a tag-and-correct checkpoint"),
        ("config.json", '"format_version": 2', '"format_version": 3', "format version 3"),
        ("config.json", '"decoder_layers": 2', '"decoder_layers": 3', "lacks weights"),
        ("tokenizer.json", "{", "", "cannot load the model"),
    ],
)
def test_a_checkpoint_that_does_not_fit_is_refused(
    tiny_checkpoint, tmp_path, file, old, new, message
):
    path = shutil.copytree(tiny_checkpoint, tmp_path / "copy") / file
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        Extractor.from_pretrained(path.parent)


@pytest.mark.parametrize(
    ("text", "chosen", "expected"),
    [
        ("It weighs 4 kg (9 lb).", "4 kg (9 l", "4 kg (9 lb)"),
        ("It weighs 4 kg (9 lb).", "9 lb", "9 lb"),
        ('He wrote "Ode" and "Elegy" there.', 'Ode" and "Elegy"', '"Ode" and "Elegy"'),
        ('He called it a "whim" then.', 'a "whim', 'a "whim"'),
        ("Use (a) or (b).", "a) or (b)", "(a) or (b)"),
    ],
)
def test_an_answer_takes_the_bracket_that_completes_it(text, chosen, expected):
    passage = Passage(text, 0)
    assert passage.quote(passage.with_closers(locate(text, chosen, None))).text == expected


def test_default_decoding_checks_the_draft_instead_of_searching(bundled, monkeypatch):
    monkeypatch.delattr(type(bundled.model), "_search")
    assert bundled.extract("When was Orsk Mill founded?", MILL)[0].fields[-1] == "in 1911"
