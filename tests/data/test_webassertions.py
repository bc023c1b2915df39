import csv
import json
import os
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import MILL, ROWS, STORED, write_jsonl

from tag_and_correct import InputError, WebAssertions, load_webassertions
from tag_and_correct.cli import main
from tag_and_correct.data.cells import tuple_fields
from tag_and_correct.data.corpora import read_corpus
from tag_and_correct.data.rows import Irrelevant

QUESTION, FIELDS = "When was it founded?", ("Orsk Mill", "was founded", "in 1911")


@pytest.fixture
def load(tmp_path):
    return lambda files, **options: load_webassertions(files, cache_dir=tmp_path / "c", **options)


def write_table(path, records, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, list(records[0]), **dialect)
        writer.writeheader()
        writer.writerows(records)
    return path


def numbered(passages, each=1):
    return [
        {"id": f"{n}-{k}", "question": "Who?", "passage": f"Ada {n} ran.", "tuple": "(Ada; ran)"}
        for k in range(each)
        for n in range(passages)
    ]


@pytest.mark.parametrize(
    "fact",
    [
        {"tuple": "(Orsk Mill; was founded; in 1911)"},
        {"Assertion": "Orsk Mill <split> was founded<split>in 1911"},
        {"tuple": json.dumps(FIELDS)},
        {"tuple": {"subject": "Orsk Mill", "predicate": "was founded", "arguments": ["in 1911"]}},
        {"Subject": "Orsk Mill", "Predicate": "was founded", "Arguments": "in 1911"},
        {"subject": "Orsk Mill", "relation": "was founded", "object": "in 1911", "arg 2": ""},
    ],
)
def test_every_layout_gives_the_same_row_in_every_format(tmp_path, fact):
    records = [{"id": "007", "Query": QUESTION, "passage": MILL, "answer": 1911, **fact}]
    files = [
        write_jsonl(tmp_path / "a.jsonl", records),
        write_table(tmp_path / "a.csv", records, "cp1252", delimiter=";"),
        write_table(tmp_path / "a.tsv", records, "utf-8-sig", delimiter="\t"),
        write_table(tmp_path / "a.txt", records, "utf-16", delimiter="\t"),
    ]
    for (row,) in map(read_corpus, files):
        assert (row.id, row.passage, row.fields, row.answer) == ("007", MILL, FIELDS, (22, 26))


@given(st.lists(st.from_regex(r"\w[\w ,.']{0,9}\w( \(\w; \w\))?", fullmatch=True), min_size=2))
def test_a_tuple_reads_back_as_it_is_printed(fields):
    for text in (f"({'; '.join(fields)})", " <split> ".join(fields)):
        assert tuple_fields({"tuple": text}) == tuple(fields)


def test_examples_are_typed_and_tagged(tmp_path, load):
    records = [
        {"q": QUESTION, "passage": MILL, "tuple": fact, "label": label}
        for fact, label in [(f"({'; '.join(FIELDS)})", "1"), ("(It; makes; paper)", "No"), ("", "")]
    ]
    path = write_table(tmp_path / "rows [1].csv", records)
    data = load(path, split_by=None, split="train", columns={"question": "q"})
    names = data.features["tags"].feature.names
    tagged = [(w, names[t]) for w, t in zip(data[0]["words"], data[0]["tags"], strict=True) if t]
    assert dict(tagged) == {
        "Orsk": "S-B",
        "Mill": "S-I",
        "founded": "P-B",
        "in": "A0-B",
        "1911": "A0-I",
    }
    assert [MILL[start:end] for start, end in data[0]["word_spans"]] == data[0]["words"]
    assert (list(data["label"]), data[2]["tuple"]) == ([1, 0, 0], None)
    _, wrong, unanswerable = read_corpus(path, columns={"question": "q"})
    assert isinstance(wrong, Irrelevant) and not unanswerable.answerable


def test_what_derive_writes_is_loaded_and_what_is_loaded_can_be_trained_on(tmp_path, load):
    path = write_jsonl(tmp_path / "rows.jsonl", [row.to_record() for row in ROWS])
    data = load({"dev": path})["dev"]
    data.to_parquet(tmp_path / "saved.parquet")
    data.to_json(tmp_path / "saved.json")
    for saved in tmp_path.glob("saved.*"):
        assert list(read_corpus(saved)) == ROWS


def test_annotated_items_give_the_wording_nearest_to_the_passage(tmp_path, load):
    path = tmp_path / "items.txt"
    path.write_text(
        "sent_id:4\tthe mill , built in 1911 . ||| when\n4--> Cluster 1:\n"
        "mill --> dates from --> 1911\n[the] [old] mill --> built in --> 1911\n"
    )
    (item,) = load(path, split="train+validation+test", streaming=True)
    assert item["tuple"] == {"subject": "the mill", "predicate": "built in", "arguments": ["1911"]}
    assert (item["id"], len(item["wordings"])) == ("4", 2)


def test_the_split_is_seeded_keeps_passages_apart_and_streams_the_same(tmp_path, load):
    path = write_jsonl(tmp_path / "rows.jsonl", numbered(50, each=2))
    data, streamed = load(path), load(path, streaming=True)
    assert data.num_rows == {"train": 80, "validation": 10, "test": 10}
    sides = Counter(passage for part in data.values() for passage in set(part["passage"]))
    assert len(sides) == sides.total() == 50
    assert all(list(streamed[name]) == list(part) for name, part in data.items())
    assert list(load(path, seed=1)["test"]) != list(data["test"])
    by_row = load(path, split_by="row")
    assert set(by_row["test"]["passage"]) & set(by_row["train"]["passage"])


def test_a_file_too_small_to_split_loses_no_row(tmp_path, load):
    data = load(write_jsonl(tmp_path / "rows.jsonl", numbered(1)))
    assert sorted(data.num_rows.values()) == [0, 0, 1]


def test_an_edit_that_keeps_size_and_time_is_seen(tmp_path):
    path = write_jsonl(tmp_path / "rows.jsonl", numbered(10))

    def questions():
        builder = WebAssertions(data_files=str(path), cache_dir=tmp_path / "cache")
        builder.download_and_prepare()
        return set(builder.as_dataset("train")["question"])

    before, saved = questions(), path.stat()
    path.write_text(path.read_text().replace("Who?", "Why?"))
    os.utime(path, ns=(saved.st_atime_ns, saved.st_mtime_ns))
    assert (before, questions()) == ({"Who?"}, {"Why?"})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"tuple": "Ada ran"}, "a tuple has a subject and a predicate"),
        ({"tuple": "(Ada; ran"}, "the tuple's brackets do not pair up"),
        ({"tuple": "['Ada' 'ran']"}, "a cell holds a list"),
        ({"label": "2"}, "the label '2' is not 1 or 0"),
        ({"tuple": ""}, "it is labelled as relevant, but has neither"),
    ],
)
def test_a_bad_row_is_named_and_a_stream_gets_as_far_as_it(tmp_path, load, change, cause):
    good = numbered(1)[0] | {"label": "1"}
    path = write_table(tmp_path / "rows.csv", [good, good | change])
    stream = iter(load(path, split_by=None, streaming=True, split="train"))
    assert next(stream)["id"] == good["id"]
    for read in (lambda: next(stream), lambda: load(path)):
        with pytest.raises(InputError, match=f"rows.csv, line 3: {cause}"):
            read()


def test_a_missing_file_or_column_is_named(tmp_path, load):
    with pytest.raises(InputError, match="absent.csv: no such file"):
        load(tmp_path / "absent.csv")
    with pytest.raises(InputError, match=r"no passage or context .* \['question', 'text'\]"):
        load(write_table(tmp_path / "rows.csv", [{"question": "Who?", "text": "Ada."}]))


def test_evaluate_reads_a_spreadsheet_with_its_own_column_names(tmp_path, capsys):
    record = {
        "Frage": "When was Orsk Mill founded?",
        "Passage": MILL[:40],
        "Fakt": "; ".join(FIELDS),
    }
    rows = [record | {"Label": "TRUE"}, record | {"Label": "FALSE"}]
    path = write_table(tmp_path / "rows.csv", rows, "utf-8-sig", delimiter=";")
    options = f"--question-column Frage --tuple-column Fakt --model {STORED}/format-2-base"
    assert main(["evaluate", str(path), *options.split()]) == 0
    out, err = capsys.readouterr()
    assert (json.loads(out)["rows"], json.loads(out)["bleu"]) == (1, 100)
    assert "1 not scored: the tuple is labelled as not relevant" in err
