"""The labelled queries of the keyword benchmark. DATA is laid out as docs/keywords.md says."""

import ast
import csv
import json
from dataclasses import replace
from pathlib import Path

from spacy.language import Language

from tag_and_correct.files import read_text
from tag_and_correct.keywords.labelled import LabelledQuery
from tag_and_correct.keywords.lexicon import PREPOSITIONS


def read(data: Path, name: str) -> str:
    """A file of the data folder, gzipped or not."""
    return read_text(next(data.glob(f"{name}*"), data / name))


def typed(text: str) -> str:
    """As in a search box."""
    return text.lower().rstrip("?. ")


def as_typed(queries: list[LabelledQuery]) -> list[LabelledQuery]:
    return [replace(query, text=typed(query.text)) for query in queries]


def qed(data: Path, part: str) -> dict[str, dict]:
    """The records by their queries."""
    records = map(json.loads, read(data, f"qed/{part}.jsonl").strip().split("\n"))
    return {record["question_text"]: record for record in records}


def qald_questions(data: Path, part: str) -> list[tuple[str, str]]:
    items = json.loads(read(data, f"keywords/qald-9-{part}-multilingual.json"))["questions"]
    forms = (form for item in items for form in item["question"] if form["language"] == "en")
    return [(form["string"], form["keywords"]) for form in forms]


def qald(data: Path, part: str, lemmatizer: Language) -> list[LabelledQuery]:
    """A word is a keyword when its lower-case form or lemma is among the question's keywords."""
    queries = []
    for text, keywords in qald_questions(data, part):
        wanted = {token.lower_ for token in lemmatizer.make_doc(keywords)}
        tokens = (
            token for token in lemmatizer(text) if {token.lower_, token.lemma_.lower()} & wanted
        )
        queries.append(LabelledQuery(text, tuple((x.idx, x.idx + len(x)) for x in tokens)))
    return queries


def geo(data: Path, part: str) -> list[LabelledQuery]:
    """A word is a keyword when it is aligned to a symbol. Prepositions are not scored."""
    test_ids = set(read(data, "keywords/geo250-ids.txt").split())
    queries = []
    for row in csv.DictReader(read(data, "keywords/geo-aligned-en.csv").splitlines()):
        if (row["ID"] in test_ids) != (part == "test"):
            continue
        text, keywords, unscored = "", [], []
        for word, symbol in ast.literal_eval(f"[{row['ALIGNMENT']}]"):
            if word != "ε":
                span = (len(text), len(text) + len(word))
                text += word + " "
                if word in PREPOSITIONS:
                    unscored.append(span)
                elif symbol not in ("answer", "ε"):
                    keywords.append(span)
        queries.append(LabelledQuery(text.rstrip(), tuple(keywords), tuple(unscored)))
    return queries


def test_texts(data: Path) -> set[str]:
    """The test questions as typed. A few of them are also in the training files."""
    texts = {typed(text) for text, _ in qald_questions(data, "test")}
    return texts | {query.text for query in geo(data, "test")}


def without_tests(data: Path, queries: list[LabelledQuery]) -> list[LabelledQuery]:
    tests = test_texts(data)
    return [query for query in queries if typed(query.text) not in tests]
