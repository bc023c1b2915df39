from itertools import pairwise

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tag_and_correct import TagAndCorrectConfig
from tag_and_correct.model.configuration import END, MAX_TUPLE_TOKENS, PAD, SPLIT, START
from tag_and_correct.model.decoding import WellFormedTuple, draft, verified
from tag_and_correct.model.heads import best_answer, overlap_probability, safest_answer
from tag_and_correct.model.processing import window_ranges
from tag_and_correct.model.taggers import TaggerOutput

SEEDS = st.integers(0, 10**6)
CONFIG = TagAndCorrectConfig(encoder_config={"model_type": "bert"}, glue_token_ids=[7])


def noise(seed, *shape):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(seed))


@given(SEEDS, st.integers(1, 12), st.integers(1, 6))
def test_best_answer_equals_brute_force(seed, length, longest):
    logits = noise(seed, 1, 2, length)
    spans = [(a, b) for a in range(length) for b in range(a, min(a + longest, length))]
    expected = max(spans, key=lambda span: logits[0, 0, span[0]] + logits[0, 1, span[1]])
    assert tuple(best_answer(logits, longest)[0].tolist()) == expected


@given(SEEDS, st.integers(1, 7), st.integers(1, 6))
def test_safest_answer_equals_brute_force(seed, length, longest):
    logits = noise(seed, 1, 2, length)
    spans = [range(a, b + 1) for a in range(length) for b in range(a, min(a + longest, length))]

    def odds(span):
        return (logits[0, 0, span[0]] + logits[0, 1, span[-1]]).exp().item()

    def expected_f1(span):
        return sum(odds(o) * len({*span} & {*o}) / (len(span) + len(o)) for o in spans)

    likely = [span for span in spans if odds(span) >= 0.3 * max(map(odds, spans))]
    first, last = safest_answer(logits, longest)[0].tolist()
    assert expected_f1(range(first, last + 1)) == pytest.approx(max(map(expected_f1, likely)))


def test_rival_answers_in_two_sentences_are_not_joined():
    logits = torch.tensor([[[0.51, 0, 0, 0.49], [0.51, 0, 0, 0.49]]]).log()
    assert safest_answer(logits, 4).tolist() == [[0, 3]]
    assert safest_answer(logits, 4, torch.tensor([[0, 0, 1, 1]])).tolist() == [[0, 0]]


def test_doubt_about_an_answers_edges_costs_no_confidence():
    starts, ends = [0.4, 0.4, 0, 0.2], [0, 0.3, 0.5, 0.2]
    logits = torch.tensor([[starts, ends]]).log()
    assert overlap_probability(logits, torch.tensor([[0, 2]])).item() == pytest.approx(0.8)


@given(SEEDS, st.integers(1, 8))
def test_any_scores_decode_to_a_well_formed_tuple(seed, length):
    outputs = [START]
    while outputs[-1] != END:
        scores = noise(seed + len(outputs), 1, CONFIG.first_copy + length)
        outputs.append(WellFormedTuple(CONFIG)(torch.tensor([outputs]), scores).argmax().item())
    marks = [i for i, output in enumerate(outputs) if output in (START, SPLIT, END)]
    assert 2 <= len(marks) - 1 <= 2 + CONFIG.max_arguments
    assert all(after - before > 1 for before, after in pairwise(marks))
    copies = [output for output in outputs if output >= CONFIG.first_copy]
    assert len(copies) == len(set(copies)) > 0 and PAD not in outputs


@given(SEEDS, st.integers(1, 4), st.integers(1, 9), st.sampled_from([0.0, -3.0, -1e4]))
def test_verifying_any_draft_equals_greedy_decoding(seed, rows, length, reluctance_to_end):
    width = CONFIG.first_copy + length
    table = noise(seed, rows, 97, width)
    table[..., END] += reluctance_to_end * (seed % 10 == 0 or reluctance_to_end > -5)

    def logits_after(previous, tagged):
        # Each step's scores depend on all the steps before it.
        return tagged.memory.take_along_dim((previous.cumsum(-1) % 97)[..., None], dim=1)

    tags = noise(seed, rows, length, len(CONFIG.tag_names)).argmax(-1)
    results = verified(draft(tags, CONFIG.first_copy), TaggerOutput(table), logits_after, CONFIG)
    for row, result in enumerate(results.tolist()):
        greedy = [START]
        while greedy[-1] != END and len(greedy) < MAX_TUPLE_TOKENS:
            scores = table[row, sum(greedy) % 97][None]
            greedy.append(WellFormedTuple(CONFIG)(torch.tensor([greedy]), scores).argmax().item())
        assert [step for step in result if step != PAD] == greedy


def test_the_draft_gathers_each_field_in_passage_order():
    tags = [CONFIG.tag_names.index(name) for name in "A1-B O S-B P-B O P-B A1-I".split()]
    assert draft(torch.tensor([tags]), 10).tolist() == [
        [START, 12, SPLIT, 13, 15, SPLIT, 10, 16, END]
    ]


@given(st.integers(1, 600), st.integers(8, 100), st.sets(st.integers(1, 600)))
def test_windows_cover_everything_and_overlap(count, room, breaks):
    ranges = list(window_ranges(count, room, sorted(breaks)))
    assert ranges[0][0] == 0 and ranges[-1][1] == count
    assert all(0 < end - start <= room for start, end in ranges)
    for (start, end), (next_start, next_end) in pairwise(ranges):
        assert start < next_start < end < next_end


@given(st.lists(st.integers(1, 50), min_size=1, max_size=30))
def test_a_sentence_of_up_to_half_a_window_is_whole_in_one(lengths):
    edges = [sum(lengths[:n]) for n in range(len(lengths) + 1)]
    ranges = list(window_ranges(edges[-1], 100, edges[1:-1]))
    for first, last in pairwise(edges):
        assert any(start <= first and last <= end for start, end in ranges)
