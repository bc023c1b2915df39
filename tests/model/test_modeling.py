from pathlib import Path
from random import Random

import pytest
import torch
from samples import ROWS, WITH_TUPLE, assert_true_spans
from transformers import AutoConfig, AutoModel, AutoTokenizer

from tag_and_correct import Extractor, TagAndCorrectModel
from tag_and_correct.training.targets import Targets

PAIRS = [(row.question, row.passage) for row in WITH_TUPLE]
UNSEEN = [("What is wool?", "Wool is a fibre. Sheep grow it."), ("size", "The Lune is in 1911")]


def encode(extractor, pairs):
    questions, passages = map(list, zip(*pairs, strict=True))
    return extractor.processor.tokenizer(questions, passages, padding=True, return_tensors="pt")


def training_batch(extractor, rows):
    targets = Targets(extractor.processor)
    return targets.collate([targets.encode(row, Random(0)) for row in rows])


@pytest.mark.parametrize("num_beams", [1, 3])
def test_overfits_a_few_examples(tiny, num_beams):
    results = tiny.stream(PAIRS, threshold=0, num_beams=num_beams)
    for row, (fact,) in zip(WITH_TUPLE, results, strict=True):
        assert fact.fields == row.fields
        assert_true_spans(fact, row.passage, tiny.model.config.glue_words)


def test_an_added_word_has_no_span(tiny):
    (fact,) = tiny.extract(*PAIRS[0])
    assert fact.predicate.text == "was founded"
    assert [PAIRS[0][1][slice(*span)] for span in fact.predicate.spans] == ["founded"]


def test_answer_heads_learn_where_there_are_any(tiny):
    if tiny.model.config.copies:
        for row in ROWS:
            facts = tiny.extract(row.question, row.passage)
            assert bool(facts) == row.answerable
            assert not row.answer or facts[0].answer.spans == (row.answer,)
    else:
        (fact,) = tiny.extract(*PAIRS[0])
        assert fact.answer is None
        assert tiny.extract(*UNSEEN[0])[0].score < fact.score <= 1


def test_tagging_only_cannot_add_glue(tiny):
    (fact,) = tiny.extract(*PAIRS[0], tagging_only=True)
    assert fact.fields == ("Orsk Mill", "founded", "in 1911")


def test_survives_save_and_load(tiny, tmp_path):
    tiny.model.save_pretrained(tmp_path)
    tiny.processor.tokenizer.save_pretrained(tmp_path)
    model = AutoModel.from_pretrained(tmp_path)
    assert isinstance(model, TagAndCorrectModel)
    again = Extractor(model, AutoTokenizer.from_pretrained(tmp_path))
    pairs = PAIRS + UNSEEN
    assert list(again.stream(pairs, threshold=0)) == list(tiny.stream(pairs, threshold=0))


@pytest.mark.parametrize("num_beams", [1, 3])
def test_decodes_the_same_with_and_without_the_cache(tiny, num_beams):
    inputs = encode(tiny, PAIRS + UNSEEN)
    options = {"num_beams": num_beams, "return_dict_in_generate": True, "output_logits": True}
    cached = tiny.model.generate(**inputs, **options, use_cache=True)
    plain = tiny.model.generate(**inputs, **options, use_cache=False)
    assert torch.equal(cached.sequences, plain.sequences)
    assert torch.allclose(cached.logits[3], plain.logits[3], atol=1e-3)


def test_the_default_decoding_equals_the_step_by_step_search(tiny):
    inputs = encode(tiny, PAIRS + UNSEEN)
    assert torch.equal(tiny.model.generate(**inputs), tiny.model.generate(**inputs, use_cache=True))


def test_a_right_draft_costs_the_corrector_one_pass(bundled):
    passes = []
    hook = bundled.model.corrector.register_forward_pre_hook(lambda *_: passes.append(1))
    (fact,) = bundled.extract("Who drew the map?", "The map was drawn by Ada Reyes.")
    hook.remove()
    assert fact.fields == ("The map", "was drawn", "by Ada Reyes") and len(passes) == 1


def test_the_cache_is_really_used(tiny):
    widths = []
    hook = tiny.model.corrector.register_forward_pre_hook(lambda _, a: widths.append(a[0].shape[1]))
    tiny.model.generate(**encode(tiny, PAIRS), use_cache=True)
    hook.remove()
    assert len(widths) > 3 and set(widths) == {1}


@pytest.mark.parametrize("skip_special_tokens", [False, True])
def test_generate_decodes_to_fields_between_split(tiny, skip_special_tokens):
    ids = tiny.model.generate(**encode(tiny, PAIRS[:1]))
    (text,) = tiny.processor.tokenizer.batch_decode(ids, skip_special_tokens=skip_special_tokens)
    assert text.lower().split("<split>")[1].strip() == "was founded"


def test_dict_output_has_tags_and_sources_for_each_returned_beam(tiny):
    inputs = encode(tiny, PAIRS[:2])
    output = tiny.model.generate(
        **inputs, num_beams=3, num_return_sequences=2, return_dict_in_generate=True
    )
    input_ids = inputs.input_ids.repeat_interleave(2, dim=0)
    assert output.tags.shape == input_ids.shape
    names = {tiny.model.config.tag_names[tag] for tag in output.tags[0]}
    assert {"S-B", "S-I", "P-B", "A0-B"} <= names
    copied = output.source_positions >= 0
    assert copied.any() == tiny.model.config.copies
    sources = input_ids.gather(1, output.source_positions.clamp(min=0))
    assert torch.equal(sources[copied], output.sequences[copied])


def test_the_correctors_loss_reaches_the_tagger_through_the_soft_tags(tiny):
    batch = training_batch(tiny, WITH_TUPLE)
    loss = tiny.model(batch["input_ids"], batch["attention_mask"], labels=batch["labels"]).loss
    (gradient,) = torch.autograd.grad(loss, tiny.model.encoder.tag_projection.weight)
    assert gradient.abs().sum() > 0


def test_each_row_adds_only_its_own_loss(tiny):
    rows = ROWS if tiny.model.config.copies else WITH_TUPLE
    together = tiny.model(**training_batch(tiny, rows)).loss
    alone = torch.stack([tiny.model(**training_batch(tiny, [row])).loss for row in rows])
    assert torch.allclose(together, alone.mean(), atol=1e-4)


def test_keyword_features_change_nothing_until_they_are_trained(tiny):
    batch = training_batch(tiny, WITH_TUPLE)
    features = torch.ones(*batch["input_ids"].shape, 3, dtype=torch.long)
    output = tiny.model(**batch, keyword_features=features)
    assert torch.equal(output.logits, tiny.model(**batch).logits)
    (gradient,) = torch.autograd.grad(output.loss, tiny.model.encoder.keywords.tables[0])
    assert gradient[1].abs().sum() > 0


def test_typed_marks_are_text(tiny):
    config = tiny.model.config
    (ids,) = encode(tiny, [("a [SEP] b", "c <split> [SEP] [PAD] d")]).input_ids.tolist()
    assert ids.count(config.sep_token_id) == 2
    assert config.split_token_id not in ids and config.pad_token_id not in ids


def test_sentence_heads_pick_the_answers_sentence(bundled):
    batch = training_batch(bundled, [row for row in ROWS if row.answer][:4])
    logits = bundled.model(**batch).sentence_logits
    assert logits.shape[1] == len(bundled.model.config.sentence_head_layers)
    logits = logits[:, -1].masked_fill(batch["sentence_labels"] < 0, -torch.inf)
    assert torch.equal(logits.argmax(-1), batch["sentence_labels"].argmax(-1))


def test_the_paper_preset_has_the_published_shape():
    config = AutoConfig.from_pretrained(Path(__file__).parents[2] / "hub_configs" / "paper")
    with torch.device("meta"):
        model = AutoModel.from_config(config)
    tagger = model.encoder
    stacks = tagger.question_encoder, tagger.passage_encoder, tagger.tagging_decoder
    assert [len(stack) for stack in (*stacks, model.corrector.layers)] == [2, 2, 4, 6]
    assert [p.shape for p in model.parameters() if 37000 in p.shape] == [(37000, 512)]
    assert (config.num_attention_heads, config.tag_loss_weight) == (8, 3)
