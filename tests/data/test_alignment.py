from hypothesis import given
from hypothesis import strategies as st

from tag_and_correct import TagAndCorrectConfig
from tag_and_correct.data.alignment import align, bio_tags
from tag_and_correct.model.text import split_words

GLUE = {"is", "was", "in", "with", "the"}


def aligned(passage, *fields, **options):
    return align([split_words(f) for f in fields], split_words(passage), glue=GLUE, **options)


def test_table_2_of_the_paper():
    passage = (
        "smallville was primarily filmed in and around vancouver, british columbia, with local "
        "businesses and buildings substituting for smallville locations."
    )
    fields = "smallville", "was filmed", "in british columbia", "with local businesses"
    tags = bio_tags(aligned(passage, *fields), len(split_words(passage)))
    assert [TagAndCorrectConfig().tag_names[tag] for tag in tags] == (
        "S-B P-B O P-B A0-B O O O O A0-B A0-I O A1-B A1-I A1-I O O O O O O O".split()
    )


def test_a_bigram_beats_nearer_single_words():
    assert aligned("Ada saw red big car and a red car", "Ada", "saw", "red car")[2] == [7, 8]


def test_the_predicate_between_subject_and_arguments_is_preferred():
    assert aligned("Ada , as you know , sold wool sold", "Ada", "sold", "wool")[1] == [6]


def test_the_anchor_picks_among_repeated_mentions():
    passage = "she lived in Lima . later she lived in Lima"
    assert aligned(passage, "she", "lived", "in Lima", anchor=[9]) == [[6], [7], [8, 9]]


def test_glue_from_another_clause_is_not_claimed():
    assert aligned("Ada , our mayor , is away", "Ada", "is", "our mayor") == [[0], [None], [2, 3]]


WORDS = st.lists(st.sampled_from(["a", "B", "b", "is", "the", "é", "c"]), min_size=1, max_size=12)


@given(st.lists(WORDS, min_size=2, max_size=5), WORDS)
def test_each_match_is_the_same_word_and_is_used_once(fields, words):
    alignment = align(fields, words, glue=GLUE)
    pairs = [p for field in zip(fields, alignment, strict=True) for p in zip(*field, strict=True)]
    used = [index for _, index in pairs if index is not None]
    assert len(used) == len(set(used))
    assert all(i is None or words[i].casefold() == word.casefold() for word, i in pairs)


@given(st.lists(st.integers(0, 3), min_size=3, max_size=20), st.randoms())
def test_a_tuple_cut_from_distinct_words_is_found_again(owners, rng):
    words = [f"w{n}" for n in range(len(owners))]
    expected = [[n for n, owner in enumerate(owners) if owner == field] for field in range(3)]
    rng.shuffle(expected)
    assert align([[words[n] for n in field] for field in expected], words) == expected
