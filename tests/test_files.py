import csv
import gzip
import io
import json
import os
import tracemalloc

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tag_and_correct import InputError
from tag_and_correct.files import Columns, numbered_lines, read_lines, read_records, read_text
from tag_and_correct.files.text import CHUNK, MAX_RECORD_CHARACTERS

PAIR = Columns({"question": ["question"], "passage": ["passage", "context"]}, {"id": ["id"]})
ROWS = [
    {"id": "007", "question": "Who’s Zoë?", "passage": 'A cook; she says "hi",\nand charges €5.'},
    {"id": "1e3", "question": "What, then?", "passage": "NA"},
]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
SQUAD = {
    "version": 1.1,
    "data": [{"title": "T", "paragraphs": [{"context": r["passage"], "qas": [r]} for r in ROWS]}],
}


def table(rows=ROWS, header=("id", "question", "passage"), **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows([header, *(row.values() for row in rows)])
    return text.getvalue()


def parquet(rows):
    content = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), content)
    return content.getvalue()


def saved(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def read(path, **options):
    return [
        f"{record.place}: {record.error}"
        if record.error
        else {key: record.values[key] for key in ROWS[0] if key in record.values}
        for record in read_records(path, PAIR, **options)
    ]


FILES = {
    "clean.csv": table(),
    "bom.csv": table().encode("utf-8-sig"),
    "windows.csv": table(delimiter=";").encode("cp1252"),
    "unicode.txt": table(delimiter="\t").encode("utf-16"),
    "mac.csv": table(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "names.csv": table(header=("ID", "Question ", "CONTEXT")),
    "titled.csv": "sep=,\nQuestion,,\nExported today, by me\n,,\n" + table() + ",,\n\n",
    "joined.csv": table(ROWS[:1]) + "\ufeff" + table(ROWS[1:]),
    "tabs.tsv.gz": gzip.compress(table(delimiter="\t").encode()),
    "clean.jsonl": LINES,
    "powershell.jsonl": LINES.replace("\n", "\r\n").encode("utf-16"),
    "lines.json": LINES,
    "list.json": json.dumps(ROWS),
    "indented.json": json.dumps(ROWS, indent=2),
    "misnamed.jsonl": json.dumps(ROWS, indent=2),
    "jq.json": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "wrapped.json": json.dumps({"id": "set 1", "rows": ROWS, "count": 2}),
    "squad.json": json.dumps(SQUAD),
    "squad-indented.json.gz": gzip.compress(json.dumps(SQUAD, indent=1).encode()),
    "rows.parquet": parquet(ROWS),
}


@pytest.mark.parametrize("name", FILES)
def test_every_way_to_save_the_rows_reads_the_same(name, tmp_path):
    path = saved(tmp_path, name, FILES[name])
    assert read(path) == ROWS
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as pipe:
        pipe.write(path.read_bytes())
    assert read(f"/dev/fd/{reading}") == ROWS
    os.close(reading)


@settings(max_examples=60)
@given(
    texts=st.lists(st.text(min_size=1).filter(str.strip), min_size=1, max_size=4),
    separator=st.sampled_from(",;\t"),
)
def test_any_text_comes_back_as_written(tmp_path_factory, texts, separator):
    rows = [{"id": "1", "question": text, "passage": text[::-1]} for text in texts]
    folder = tmp_path_factory.mktemp("any")
    assert read(saved(folder, "a.csv", table(rows, delimiter=separator))) == rows
    assert read(saved(folder, "a.json", json.dumps(rows, ensure_ascii=False))) == rows


def test_a_document_may_be_cut_into_chunks_anywhere(tmp_path):
    for padding in range(CHUNK - 40, CHUNK):
        content = json.dumps({"pad": "x" * padding, "version": 1.25e-10, "data": ROWS}, indent=0)
        assert read(saved(tmp_path, "a.json", content)) == ROWS


def test_bad_rows_of_a_table_are_named_and_swallow_no_other(tmp_path):
    content = 'question,passage\na,"two\nlines"\nb,"open\nc,d\ne,one, too many\nf, "g"\n'
    first, unclosed, second, wide, last = read(saved(tmp_path, "a.csv", content))
    assert [row["passage"] for row in (first, second, last)] == ["two\nlines", "d", ' "g"']
    assert unclosed.startswith("line 4: a quote is not closed")
    assert wide.startswith("line 6: it has 3 cells and the header 2")


def test_lines_that_each_open_a_quote_are_not_read_over_and_over(tmp_path):
    path = saved(tmp_path, "a.csv", "question,passage\n" + 'a","b\n' * 30_000)
    assert sum("quote" in error for error in read(path)) == 30_000


def test_a_space_after_each_comma_is_no_part_of_a_cell(tmp_path):
    path = saved(tmp_path, "a.csv", 'question, passage\nWho?, "Ada, a cook."\n')
    assert read(path) == [{"question": "Who?", "passage": "Ada, a cook."}]


def test_quotes_in_plain_tsv_are_text(tmp_path):
    passages = ['"Hi," she said.', '"Never closed', 'It is 5"']
    content = "question\tpassage\n" + "".join(f"q\t{passage}\n" for passage in passages)
    assert [row["passage"] for row in read(saved(tmp_path, "a.tsv", content))] == passages


def test_bad_lines_of_json_spoil_no_other(tmp_path):
    bad = [b"{broken", b"[" * 100_000, b'{"question": "caf\xe9"}', b"[1]", b'{"query": "q"}']
    results = read(saved(tmp_path, "pairs", b"\n".join([*bad, LINES.encode()])))
    causes = ["not valid JSON", "nested too deeply", "UTF-8", "a JSON object", "columns ['query']"]
    for number, (cause, error) in enumerate(zip(causes, results, strict=False), 1):
        assert error.startswith(f"line {number}: ") and cause in error
    assert results[len(bad) :] == ROWS


def test_a_damaged_document_gives_the_records_before_the_damage(tmp_path):
    content = json.dumps([ROWS[0], 5, ROWS[1]], indent=1)[:-9]
    records = read_records(saved(tmp_path, "a.json", content), PAIR)
    assert [next(records).error, next(records).error] == [None, "expected a JSON object"]
    with pytest.raises(InputError, match="a.json: line 11: not valid JSON"):
        next(records)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "My export\nQuery;Text\na;b, c, d\n", r"no question .* \['query', 'text'\]"),
        ("a.csv", "question,passage,Passage\na,b,c\n", "two columns are named 'passage'"),
        ("a.parquet", parquet([{"question": "q"}]), r"no passage or context .* \['question'\]"),
        ("a.parquet", "question,passage\n", "Parquet"),
        ("a.csv.gz", gzip.compress(table().encode())[:-12], "ended before"),
        ("a.json", '[{"a":' * 50_000, "nested too deeply"),
        ("a.xlsx", "PK", "save the sheet as CSV"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_fails_at_the_call(name, content, message, tmp_path):
    with pytest.raises(InputError, match=f"cannot read .*{name}: .*{message}"):
        read_records(saved(tmp_path, name, content), PAIR)


def test_another_encoding_can_be_named(tmp_path):
    path = saved(tmp_path, "a.csv", "question,passage\nq,Łódź\n".encode("cp1250"))
    assert read(path, encoding="cp1250") == [{"question": "q", "passage": "Łódź"}]


def test_utf8_may_begin_late(tmp_path):
    text = "plain words\n" * 400_000 + "Zoë"
    assert read_text(saved(tmp_path, "a.txt", text)) == text


def test_a_line_past_the_limit_is_refused_alone(tmp_path):
    path = saved(tmp_path, "a.jsonl", "x" * (MAX_RECORD_CHARACTERS + 3 * CHUNK) + "\n" + LINES)
    assert read(path) == ["line 1: it is longer than the limit of 25,000,000 characters", *ROWS]
    assert [bool(record.error) for record in read_lines(path, "text")] == [True, False, False]
    with pytest.raises(InputError, match="line 1 is longer"):
        list(numbered_lines(path))
    with pytest.raises(InputError, match="the limit of 100 characters"):
        read_text(path, limit=100)


@pytest.mark.parametrize("write", [table, json.dumps])
def test_memory_does_not_grow_with_the_rows(write, tmp_path):
    path = saved(tmp_path, "rows", write([ROWS[1] | {"passage": "word " * 2000}] * 2000))
    records = read_records(path, PAIR)
    tracemalloc.start()
    count = sum(not record.error for record in records)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 2000 and peak < path.stat().st_size / 10


def test_lines_keep_their_numbers(tmp_path):
    path = saved(tmp_path, "queries.txt", "café hours\r\n\r\n bus 12 \r\n".encode("cp1252"))
    assert [(record.number, record.values) for record in read_lines(path, "query")] == [
        (1, {"query": "café hours"}),
        (3, {"query": " bus 12 "}),
    ]
