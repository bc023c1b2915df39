import csv
import io
import re
from dataclasses import replace
from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from tag_and_correct import Assertion, Phrase
from tag_and_correct.render import as_html, as_text, spreadsheet
from tag_and_correct.render.page import facts_html

COLOUR_CODE = r"\x1b\[[\d;]+m"
HOSTILE = st.lists(
    st.sampled_from(["<script>", "</p>", '"', "&lt;", "\x1b[2J", "\x9b", "\r", "\n", "=", "@", " "])
    | st.text(max_size=3),
    max_size=6,
).map("".join)


def fact_about(name="Orsk Mill", aside=""):
    """The fact of a sentence that starts at offset 5."""
    text = f"{name}, {aside}founded in 1911, stands."

    def quote(words, added=""):
        start = 5 + text.rindex(words)
        return Phrase(added + words, ((start, start + len(words)),))

    subject = Phrase(name, ((5, 5 + len(name)),))
    return Assertion(
        subject, quote("founded", "was "), (quote("in 1911"),), quote("1911"), quote(text), 0.9
    )


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, attributes))

    def handle_data(self, text):
        self.text += text


def test_colour_marks_each_role_in_the_tuple_and_in_the_evidence():
    fields, notes, evidence = as_text([fact_about(aside="long\nago ")], colour=True).splitlines()
    assert re.sub(COLOUR_CODE, "", fields) == "(Orsk Mill; was founded; in 1911)"
    assert "\x1b[1;35;3;4mwas\x1b[0m \x1b[1;35mfounded" in fields
    assert notes == "  answer: 1911   score: 0.90"
    assert evidence == (
        "  \x1b[1;36mOrsk Mill\x1b[0m, long ago \x1b[1;35mfounded\x1b[0m "
        "\x1b[1;32min 1911\x1b[0m, stands."
    )


def test_html_marks_added_words_and_roles():
    html = as_html(fact_about())
    assert re.findall(r"<ins[^>]*>(.*?)</ins>", html) == ["was"]
    assert re.findall(r'class="(\w+)"[^>]*>([^<]*)</mark>', html.partition('"evidence"')[2]) == [
        ("subject", "Orsk Mill"),
        ("predicate", "founded"),
        ("argument", "in 1911"),
    ]


def test_every_format_says_what_a_pronoun_stands_for():
    fact = fact_about("It")
    fact = replace(fact, subject=replace(fact.subject, refers_to=Phrase("Orsk", ((0, 4),))))
    assert as_text([fact]).endswith("“It”: Orsk")
    assert "“It”: Orsk" in Page(fact._repr_html_()).text
    assert spreadsheet.fact_cells(fact)["refers_to"] == "Orsk"


def test_an_endless_sentence_is_shown_with_a_marked_gap():
    evidence = as_text([fact_about(aside="and on " * 9999)], colour=True).splitlines()[2]
    assert "[…]" in evidence and "in 1911" in evidence and len(evidence) < 1000


@given(text=HOSTILE)
def test_text_never_becomes_markup_or_a_terminal_code(text):
    fact = fact_about(f"a{text}z", text)
    page = Page(facts_html([fact], [f"a{text}"]))
    assert page.tags == Page(facts_html([fact_about()], ["a"])).tags
    assert not text.isprintable() or page.text.count(f"a{text}z") == 2
    for colour in (False, True):
        shown = as_text([fact], [text, text], colour)
        assert shown.count("\n") == 1 + colour
        assert not re.search(r"[\0-\t\v-\x1f\x7f-\x9f]", re.sub(COLOUR_CODE, "", shown))


@given(text=HOSTILE)
def test_a_cell_is_never_a_formula(text):
    ((cell, _),) = csv.reader(io.StringIO(spreadsheet.csv_line([text, 1]), newline=""))
    assert not cell.lstrip().startswith(("=", "+", "-", "@")) and "\x1b" not in cell
    assert not text.isprintable() or cell in (text, f"'{text}")
