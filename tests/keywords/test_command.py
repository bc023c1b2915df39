import json
import subprocess
import sys
from pathlib import Path

import pytest

from tag_and_correct.cli import main

PAPER = "What are the assignments posted for NLP?"
EXAMPLE = Path(__file__).parents[2] / "examples" / "keywords.csv"


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        assert main(["keywords", *map(str, arguments)]) == status
        return capsys.readouterr()

    return run


def test_one_query(run):
    shown = "keywords: assignments, posted, NLP\nequation: posted(assignments, for_NLP)\n"
    assert run(PAPER).out == shown


def test_the_jsonl_record(run):
    record = json.loads(run(PAPER, "--format", "jsonl").out)
    *_, name, mark = record.pop("tokens")
    assert record == {
        "query": PAPER,
        "equation": "posted(assignments, for_NLP)",
        "keywords": ["assignments", "posted", "NLP"],
    }
    assert name.pop("probability") > 0.5
    assert name == {
        **{"text": "NLP", "start": 36, "end": 39},
        **{"label": "SELECT", "tag": "NNP", "dependency": "prep_for"},
    }
    assert (mark["label"], mark["probability"]) == ("DISCARD", 0)


def test_a_bad_line_costs_only_itself(run, tmp_path):
    file = tmp_path / "queries.txt"
    file.write_text(f"lakes in Perú\r\n\r\n{'x' * 2001}\r\n{PAPER}", encoding="utf-16", newline="")
    out, err = run("--input", file, "--format", "jsonl", status=1)
    first, bad, last = map(json.loads, out.splitlines())
    assert (first["keywords"], last["query"]) == (["lakes", "Perú"], PAPER)
    assert bad == {"error": "line 3: the query has 2,001 characters; the limit is 2,000"}
    assert bad["error"] in err


def test_terminal_escapes_are_not_passed_on(run, tmp_path):
    file = tmp_path / "queries.txt"
    file.write_text("lakes in \x1b[31mPeru")
    out = run("--input", file).out
    assert "31mPeru" in out and "\x1b" not in out


@pytest.mark.parametrize("options", [[], ["--template", 5]])
def test_training_learns_the_users_own_choice(run, tmp_path, options):
    def f1(*model):
        return json.loads(run("--score", EXAMPLE, "--format", "jsonl", *model).out)["f1"]

    run("--train", EXAMPLE, "-o", tmp_path, *options)
    assert f1("--model", tmp_path) > 95 > f1()
    assert "--overwrite" in run("--train", EXAMPLE, "-o", tmp_path, status=1).err


def test_scores_count_words(run, names_only, tmp_path):
    file = tmp_path / "labelled.jsonl"
    file.write_text(json.dumps({"question": PAPER, "keywords": ["Assignments posted", "nlp"]}))
    scores = json.loads(run("--score", file, "--model", names_only, "--format", "jsonl").out)
    assert scores == {"queries": 1, "accuracy": 71.4, "precision": 100, "recall": 33.3, "f1": 50}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("query,keywords\nlakes in Peru,lake\n", "line 2: the keyword 'lake' is not in the query"),
        ("query,keywords\n,lakes\n", "line 2: the query is empty"),
        ("query,keywords\nlakes,lakes\n", "both keywords and words that are not"),
        ("query,keywords\n", "no labelled queries"),
        ("query,answer\nlakes,many\n", "no keywords among the columns"),
        ('{"query": "route 66", "keywords": [66]}', "neither text nor a list"),
    ],
)
def test_bad_labels(run, tmp_path, content, message):
    (tmp_path / "labelled").write_text(content)
    err = run("--train", tmp_path / "labelled", "-o", tmp_path / "model", status=1).err
    assert message in err and not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([" "], "the query is empty"),
        (["--input", "missing.txt"], "cannot read missing.txt"),
        ([PAPER, "--model", "missing"], "cannot load the keyword model"),
        ([PAPER, "--template", 1], "goes with --train"),
        (["--train", EXAMPLE], "needs -o"),
    ],
)
def test_bad_arguments_get_one_line(run, arguments, message):
    out, err = run(*arguments, status=1)
    assert message in err and err.count("\n") == 1 and not out


def test_the_other_commands_do_not_import_spacy():
    program = "import sys, tag_and_correct.cli.keywords; sys.exit('spacy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
