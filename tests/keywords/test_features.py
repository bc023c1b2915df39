import pytest

from tag_and_correct.keywords import KeywordSelector
from tag_and_correct.keywords.features import FEATURE_SETS, TEMPLATES, describe
from tag_and_correct.keywords.rules import select_by_rule
from tag_and_correct.keywords.selector import ParsedQuery
from tag_and_correct.keywords.tree import read_tree


def features(doc, feature_set):
    return list(describe(read_tree(doc), feature_set).values())


def test_table_one(table_one):
    words = read_tree(table_one)
    selector = KeywordSelector.train(
        [ParsedQuery(words, {words[3], words[4], words[6]})] * 10, "template 1"
    )
    selected = selector.select(words)
    assert [
        (word.token.text, *row, word in selected)
        for word, row in describe(words, "template 1").items()
    ] == [
        ("What", "D0=dobj", "P0=WP", "PP0=VBN", False),
        ("are", "D0=auxpass", "P0=VBP", "PP0=VBN", False),
        ("the", "D0=det", "P0=DT", "PP0=NNS", False),
        ("assignments", "D0=nsubjpass", "P0=NNS", "PP0=VBN", True),
        ("posted", "D0=root", "P0=VBN", "PP0=root", True),
        ("NLP", "D0=prep_for", "P0=NNP", "PP0=VBN", True),
    ]


def test_a_window_skips_folded_prepositions(table_one):
    assert set(features(table_one, "template 5")[-1]) == {
        *("D0=prep_for", "P0=NNP", "PP0=VBN"),
        *("D-2/D0=nsubjpass/prep_for", "D-1/D0=root/prep_for", "D0/D1=prep_for/_"),
        *("P-2/P0=NNS/NNP", "P-1/P0=VBN/NNP", "P0/P1=NNP/_"),
    }


def test_the_templates_have_the_sizes_of_table_two():
    assert [len(set(template)) for template in TEMPLATES.values()] == [3, 7, 9, 11, 9, 7, 8, 13]


@pytest.mark.parametrize(
    ("items", "labels"),
    [
        ("ran/VBD/ROOT/0 out/IN/prep/0 of/IN/prep/1 time/NN/pobj/2", ["root", "prep_out_of"]),
        ("sung/VBN/ROOT/0 by/IN/agent/0 Adele/NNP/pobj/1", ["root", "prep_by"]),
        ("made/VBN/ROOT/0 of/IN/prep/0", ["root", "prep"]),
        ("pets/NNS/ROOT/0 including/VBG/prep/0 cats/NNS/pobj/1", ["root", "prep", "pobj"]),
    ],
)
def test_folding(parse, items, labels):
    assert [word.dep for word in read_tree(parse(items)) if not word.folded] == labels


@pytest.mark.parametrize("feature_set", FEATURE_SETS)
def test_swapping_open_class_words_changes_no_feature(parse, feature_set):
    frame = """{}/VB/ROOT/0 me/PRP/dative/0 the/DT/det/4 {}/JJS/amod/4 {}/NN/dobj/0 {}/VBN/acl/4
        {}/RB/advmod/5 in/IN/prep/5 {}/NNP/pobj/7 {}/VBG/prep/4 {}/CD/nummod/11 {}/NNS/pobj/9"""
    # The stop-word and shape flags agree. `will` and `US` only look like closed-class words.
    one = "Give oldest will written locally US including 12 maps"
    other = "Show cheapest name painted badly ONE concerning 7000 hippopotamuses"
    docs = [parse(frame.format(*words.split())) for words in (one, other)]
    assert features(docs[0], feature_set) == features(docs[1], feature_set)


def test_the_default_sees_closed_class_words(parse):
    most, many = (parse(f"{word}/JJ/amod/1 rivers/NNS/ROOT/1") for word in ("most", "many"))
    assert features(most, "default") != features(many, "default")
    assert features(most, "template 8") == features(many, "template 8")


def test_the_rule_goes_by_label_alone(table_one):
    selected = {word.token.text for word in select_by_rule(read_tree(table_one))}
    assert selected == {"What", "assignments", "posted", "NLP"}
