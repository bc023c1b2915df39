import gzip
import json

import pyarrow.parquet
import pytest
from samples import ROWS, write_jsonl

from tag_and_correct import InputError
from tag_and_correct.data.corpora import read_corpus
from tag_and_correct.data.corpora.webassertions import read_annotated
from tag_and_correct.data.rows import Skipped

PASSAGE = "Ada was born in Lima. She died in Lima."


def test_squad_reads_the_same_nested_flat_and_in_parquet(tmp_path):
    entries = [
        {"id": "1", "question": "Who?", "answers": [{"text": "Ada", "answer_start": 0}]},
        {"id": "2", "question": "Why?", "answers": []},
    ]
    nested = {"data": [{"title": "T", "paragraphs": [{"context": PASSAGE, "qas": entries}]}]}
    (tmp_path / "a.json.gz").write_bytes(gzip.compress(json.dumps(nested).encode()))
    flat = [
        entry
        | {"title": "T", "context": PASSAGE}
        | {"answers": {key: [a[key] for a in entry["answers"]] for key in ("text", "answer_start")}}
        for entry in entries
    ]
    write_jsonl(tmp_path / "b.jsonl", flat)
    write_jsonl(tmp_path / "d.json", flat)
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(flat), tmp_path / "c.parquet")
    first, *others = (list(read_corpus(path)) for path in sorted(tmp_path.iterdir()))
    assert others == [first] * 3
    assert [(row.article, row.answer, row.answerable) for row in first] == [
        ("T", (0, 3), True),
        ("T", None, False),
    ]


def read_one(tmp_path, record):
    return list(read_corpus(write_jsonl(tmp_path / "file.jsonl", [record])))


def test_squad_moves_a_first_mention_to_the_sentence_asked_about(tmp_path):
    answers = {"text": ["Lima"], "answer_start": [16]}
    (row,) = read_one(
        tmp_path, {"question": "Who died where?", "context": PASSAGE, "answers": answers}
    )
    assert row.answer == (34, 38)


def test_qed_in_both_schemas(tmp_path):
    shared = {"paragraph_text": PASSAGE, "question_text": "where did ada die"}
    train = {"answer_spans": [[33, 37]], "answer_text": ["Lima"], "answer_type": "single_sentence"}
    dev = {
        "original_nq_answers": [
            [{"start": 34, "string": "Lima"}],
            [{"start": 31, "string": "in Lima"}],
        ],
        "annotation": {"explanation_type": "single_sentence"},
    }
    assert read_one(tmp_path, shared | train)[0].answer == (34, 38)
    assert read_one(tmp_path, shared | dev)[0].other_answers == ("Lima", "in Lima")
    assert isinstance(read_one(tmp_path, shared | train | {"answer_type": "none"})[0], Skipped)


def test_qasrl_names_its_placeholders_and_skips_rejected_questions(tmp_path):
    def label(question, span, subj, obj, wh="what"):
        slots = {"wh": wh, "subj": subj, "obj": obj, "prep": "_"}
        judgments = [{"isValid": bool(span), "spans": [span]}]
        return {"questionString": question, "questionSlots": slots} | {
            "answerJudgments": judgments,
            "isPassive": False,
        }

    labels = [
        label("Who ate something?", [0, 1], "_", "something", "who"),
        label("What did someone eat?", [2, 6], "someone", "_"),
        label("Why did someone eat?", None, "someone", "_", "why"),
    ]
    record = {
        "sentenceTokens": "Ada ate figs -LRB- dried -RRB- .".split(),
        "verbEntries": {"1": {"questionLabels": dict(enumerate(labels))}},
    }
    who, what, why = read_one(tmp_path, record)
    assert (who.question, who.passage) == ("Who ate figs (dried)?", "Ada ate figs (dried).")
    assert (what.question, what.answer_text) == ("What did Ada eat?", "figs (dried)")
    assert isinstance(why, Skipped)


def test_qamr(tmp_path):
    questions = tmp_path / "dev.tsv"
    questions.write_text("s\t0\t0\t0\t0\tWhose figs?\t0 1\ns\t0\t0\t0\t0\tWhat?\t0 5\n")
    with pytest.raises(InputError, match="wiki-sentences.tsv"):
        list(read_corpus(questions))
    (tmp_path / "wiki-sentences.tsv").write_text("s\tAda 's figs were very dry .\n")
    row, scattered = read_corpus(questions)
    assert (row.passage, row.answer_text) == ("Ada's figs were very dry.", "Ada's")
    assert isinstance(scattered, Skipped)


def test_rows_round_trip_as_windows_saves_them(tmp_path):
    lines = [json.dumps({k.title(): v for k, v in row.to_record().items()}) for row in ROWS]
    (tmp_path / "rows.jsonl").write_bytes("\r\n\r\n".join(lines).encode("utf-8-sig"))
    assert list(read_corpus(tmp_path / "rows.jsonl")) == ROWS


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"answer": "Oslo"}, "the answer is not in the passage"),
        ({"tuple": {"subject": "Ada"}}, "a field of the tuple is empty"),
        ({"answer": {"text": "1911", "start": "NA"}}, "the answer's start 'NA' is not a number"),
        ({"question": " "}, "the question is empty"),
        ({"answer": {"start": 3}}, "'text' is missing"),
    ],
)
def test_a_bad_row_is_named_by_file_and_line(tmp_path, change, cause):
    good = ROWS[0].to_record()
    with pytest.raises(InputError, match=f"rows.jsonl, line 2: {cause}"):
        list(read_corpus(write_jsonl(tmp_path / "rows.jsonl", [good, good | change])))


@pytest.mark.parametrize(
    "answer", ["one", {"Text": "one", "start": "9"}, {"text": "one", "start": 9.0}]
)
def test_an_answer_as_people_write_it(tmp_path, answer):
    (row,) = read_one(
        tmp_path, {"question": "Which?", "passage": "A stone, one.", "answer": answer}
    )
    assert row.answer == (9, 12)


def test_annotated_items(tmp_path):
    path = tmp_path / "items.txt"
    path.write_text("sent_id:1\tada left . ||| who left\n1--> Cluster 1:\nada --> left --> XXX\n")
    (item,) = read_annotated(path)
    assert (item.question, item.passage) == ("who left", "ada left .")
    assert item.wordings == [["ada", "left", ""]]
