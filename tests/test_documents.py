import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import assert_true_spans

from tag_and_correct import InputError
from tag_and_correct.cli import main
from tag_and_correct.documents import Document

NOTES = """\
# Harbour history

## Buildings

The **lighthouse**, built in
1858, guards the mouth of the
estuary. Its lamp was made by [Chance Brothers](https://example.org/a_(b)) of *Smethwick*.

> The pier is `240`
> metres long.
""".replace("\n", "\r\n")
MARKED = st.lists(
    st.sampled_from([*"*_`[]()>#\n ", "**", "](x)", "Ada ", "left", " in 1911", "'s", "."]),
    max_size=25,
).map("".join)


@pytest.mark.parametrize(
    ("question", "fields"),
    [
        ("When was the lighthouse built?", ["The lighthouse", "was built", "in 1858"]),
        ("Who made the lamp?", ["Its lamp", "was made", "by Chance Brothers"]),
        ("How long is the pier?", ["The pier", "is", "240 metres long"]),
    ],
)
def test_markdown_gives_clean_tuples_with_offsets_into_the_file(question, fields, tmp_path, capsys):
    (tmp_path / "notes.md").write_bytes(NOTES.encode())
    main(["extract", "-q", question, "--passage-file", f"{tmp_path}/notes.md", "--format", "jsonl"])
    (fact,) = json.loads(capsys.readouterr().out)["assertions"]
    phrases = [fact["subject"], fact["predicate"], *fact["arguments"]]
    assert [phrase["text"].removesuffix(" of Smethwick") for phrase in phrases] == fields
    for phrase in (*phrases, fact["evidence"]):
        assert phrase["text"].endswith(" ".join(NOTES[start:end] for start, end in phrase["spans"]))


def test_a_heading_stays_out_of_the_tuple(bundled):
    prose = Document("a.md", NOTES.replace("Buildings", "The lighthouse")).prose
    (fact,) = bundled.extract("When was the lighthouse built?", prose)
    assert fact.subject.text == "The lighthouse"


@pytest.mark.parametrize(
    ("text", "prose"),
    [
        ("**a _b_ [c](d)**", "  a  b   c      "),
        ("`__init__` ~~x~~", " __init__    x  "),
        ("* item\n* 2 * 3 * 4, a_b_c, x[1], 5 > 4\n***", None),
    ],
)
def test_only_markup_is_blanked(text, prose):
    assert Document("a.md", text).prose == (prose or text)
    assert Document("a.txt", text).prose == text


@settings(max_examples=40)
@given(text=MARKED.filter(str.strip))
def test_spans_hold_in_any_markdown(bundled, text):
    document = Document("a.md", text)
    assert all(seen in (" ", own) for seen, own in zip(document.prose, text, strict=True))
    for fact in bundled.extract("Who left?", document.prose, threshold=0):
        assert_true_spans(document.as_written(fact), text)


ANY_TEXT = st.text(st.characters(exclude_categories=()), max_size=30)


@settings(max_examples=60)
@given(question=ANY_TEXT, passage=ANY_TEXT)
def test_any_unicode_gives_true_spans_or_a_clear_error(bundled, question, passage):
    try:
        facts = bundled.extract(question, passage, threshold=0)
    except InputError as error:
        assert "is empty" in str(error) or "not valid UTF-8" in str(error)
    else:
        for fact in facts:
            assert_true_spans(fact, passage)
