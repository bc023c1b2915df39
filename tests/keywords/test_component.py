import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from tag_and_correct import InputError
from tag_and_correct.keywords import MAX_QUERY_CHARACTERS, KeywordSelector, load_pipeline
from tag_and_correct.keywords.component import BUNDLED
from tag_and_correct.keywords.report import as_record

MANUAL = Path(__file__).parents[2] / "docs" / "keywords.md"
PAPER = "What are the assignments posted for NLP?"
QUERIES = {
    PAPER: "posted(assignments, for_NLP)",
    "what is the longest river in peru": "longest_river(in_peru)",
    "Show me the films that Kurosawa directed.": "directed(Kurosawa, films)",
    "environmental inspector salary": "environmental_inspector_salary",
    "Which planets do not have moons?": "planets(not_moons)",
    "who  painted the night watch": "painted(night_watch)",
    "?!": "",
    "": "",
}


def keywords(doc):
    return [token.text for token in doc if token._.is_keyword]


@pytest.mark.parametrize(("query", "equation"), QUERIES.items())
def test_the_bundled_pipeline(nlp, query, equation):
    assert nlp(query)._.query_equation == equation


@pytest.mark.parametrize("processes", [1, 2])
def test_a_batch_equals_single_calls(nlp, processes):
    for doc, query in zip(nlp.pipe(QUERIES, n_process=processes), QUERIES, strict=True):
        assert as_record(doc) == as_record(nlp(query))


def test_spacy_finds_the_component_without_an_import():
    program = f"""import spacy
nlp = spacy.load({str(BUNDLED / "parser")!r})
nlp.add_pipe("query_keywords")
print(nlp({PAPER!r})._.query_equation)"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.strip() == QUERIES[PAPER]


def test_it_takes_any_pipelines_parse(table_one):
    doc = spacy.blank("en").add_pipe("query_keywords")(table_one)
    assert keywords(doc) == ["assignments", "posted", "NLP"]
    assert keywords(Doc(doc.vocab).from_bytes(doc.to_bytes())) == keywords(doc)


def test_a_pipeline_keeps_its_own_model_when_saved(names_only, tmp_path):
    nlp = load_pipeline(model=names_only)
    nlp.to_disk(tmp_path / "saved")
    copies = [
        spacy.load(tmp_path / "saved"),
        load_pipeline(tmp_path / "saved"),
        load_pipeline().from_bytes(nlp.to_bytes()),
        pickle.loads(pickle.dumps(nlp)),  # as a worker process gets it
    ]
    assert [keywords(copy(PAPER)) for copy in copies] == [["NLP"]] * len(copies)


def test_unsuitable_pipelines(tmp_path):
    blank = spacy.blank("en")
    blank.to_disk(tmp_path)
    with pytest.raises(InputError, match="has no parser"):
        load_pipeline(tmp_path)
    component = blank.add_pipe("query_keywords")
    with pytest.raises(InputError, match="needs a parser"):
        blank(PAPER)
    with pytest.raises(InputError, match="needs a tagger"):
        component(Doc(blank.vocab, ["rivers"], heads=[0], deps=["ROOT"]))
    with pytest.raises(InputError, match="English"):
        spacy.blank("de").add_pipe("query_keywords")
    with pytest.raises(InputError, match="spacy download"):
        load_pipeline("no_such_pipeline")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "format version 2 needs a newer"),
        ({"crfsuite": "bENSRg=="}, "weights are damaged"),
        ({"features": "template 9"}, "no features are named"),
        ({"format_version": None}, "not a keyword model"),
    ],
)
def test_unusable_models_are_refused(names_only, tmp_path, change, message):
    stored = json.loads((names_only / "selector.json").read_bytes())
    (tmp_path / "selector.json").write_text(json.dumps(stored | change))
    with pytest.raises(InputError, match=message):
        KeywordSelector.load(tmp_path)


def test_the_limit(nlp):
    assert keywords(nlp("maps " * (MAX_QUERY_CHARACTERS // 5)))
    for length in (MAX_QUERY_CHARACTERS + 1, 5_000_000):
        with pytest.raises(InputError, match="the limit is 2,000"):
            nlp("(" * length)
    with pytest.raises(InputError, match="the limit is 2,000"):
        nlp(Doc(nlp.vocab, ["maps"] * MAX_QUERY_CHARACTERS))


WORDS = st.sampled_from("who is not of in or the that no Rome rivers run 's - ? \n \0".split(" "))
CHARACTERS = st.text(st.characters(), max_size=6)


@settings(max_examples=200)
@given(st.lists(WORDS | CHARACTERS, max_size=12).map(" ".join))
def test_any_text_gives_true_offsets_or_a_clear_error(nlp, query):
    if re.search("[\ud800-\udfff]", query):
        with pytest.raises(InputError, match="not valid UTF-8"):
            nlp(query)
        return
    record = as_record(nlp(query))
    assert record["query"] == query
    assert "".join(token["text"] for token in record["tokens"]) == "".join(query.split())
    for token in record["tokens"]:
        assert query[token["start"] : token["end"]] == token["text"]
        assert 0 <= token["probability"] <= 1


def test_the_bundled_parser_is_under_ten_megabytes():
    files = [path for path in (BUNDLED / "parser").rglob("*") if path.is_file()]
    assert 0 < sum(path.stat().st_size for path in files) < 10_000_000


def test_the_python_in_the_manual_runs():
    manual = MANUAL.read_text("utf-8")
    code, shown = re.search(r"```python\n(.*?)```\s*```\n(.*?)```", manual, re.DOTALL).groups()
    printed = []
    exec(code, {"print": lambda value: printed.append(str(value))})
    assert printed == shown.splitlines()


def test_the_equations_in_the_manual(nlp):
    section = MANUAL.read_text("utf-8").partition("## The query equation")[2].partition("##")[0]
    rows = re.findall(r"\| ([^|]+) \| `(.+)` \|", section)
    assert rows and [(query, nlp(query)._.query_equation) for query, _ in rows] == rows
