from itertools import pairwise

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from tag_and_correct.model.text import sentence_spans, split_words, word_spans


@pytest.mark.parametrize(
    "word",
    ["3.5", "$41,500", "doesn't", "9:30", "-5", "40%", "U.S.", "non-profit", "O'Neil", "Zoe\u0308"],
)
def test_stays_one_word(word):
    assert split_words(f"({word}, then)") == ["(", word, ",", "then", ")"]


def test_a_clitic_is_a_word_of_its_own():
    assert split_words("It's Ada’s.") == ["It", "'s", "Ada", "’s", "."]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee met J. R. Smith in the U.S. on Monday.", "It cost $3.50!", "Why?"],
        ["it ended in 1973.", "they sold records ."],
        ['She said "stop."', "He did.[citation needed]", "It was No. 5."],
        ["A title\n\n", "A line that is\nwrapped."],
        ["Yahoo! is a portal."],
        ["# The mill\n", "It grinds wheat.\n", "Tides\n", "=====\n", "They rise."],
        ["It has:\n", "- a wheel\n", "- a pond that is\n  deep\n", "2. A weir\n", "| a | b |"],
    ],
)
def test_sentences(sentences):
    text = " ".join(sentences)
    assert [text[slice(*span)] for span in sentence_spans(text)] == [s.strip() for s in sentences]


@pytest.mark.parametrize("split", [word_spans, sentence_spans])
@given(text=st.text() | st.text("ab. \n'sA3,$-"))
def test_spans_are_ordered_and_leave_out_only_white_space(split, text):
    edges = [0, *(edge for span in split(text) for edge in span), len(text)]
    assert edges == sorted(edges)
    for number, (start, end) in enumerate(pairwise(edges)):
        assert bool(regex.search(r"\S", text[start:end])) == (number % 2 == 1)
