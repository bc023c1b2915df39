import json
import re
import runpy
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from samples import MILL, RIVER, ROWS, write_jsonl

from tag_and_correct.cli import main

ROOT = Path(__file__).parent.parent
FOUNDED = "When was Orsk Mill founded?"


def test_the_readme_example_prints_what_it_shows(capsys):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    command, shown = re.search(r"\$ \./run (.*?[^\\])\n(.*?)```", readme, re.DOTALL).groups()
    assert main(shlex.split(command.replace("\\\n", ""))) == 0
    assert capsys.readouterr().out == shown


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_examples_run(example, capsys):
    runpy.run_path(str(example))
    assert "was built" in capsys.readouterr().out


@pytest.mark.parametrize("page", ["README.md", "docs/usage.md"])
def test_the_python_in_the_docs_runs(page):
    snippets = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert snippets
    for snippet in snippets:
        exec(snippet, {})


def test_the_jsonl_record(capsys):
    assert main(["extract", "-q", FOUNDED, "-p", MILL, "--format", "jsonl"]) == 0
    record = json.loads(capsys.readouterr().out)
    assert 0.5 < record["assertions"][0].pop("score") <= 1
    assert record == {
        "id": "1",
        "question": FOUNDED,
        "assertions": [
            {
                "passage": 0,
                "subject": {"text": "Orsk Mill", "spans": [[0, 9]]},
                "predicate": {"text": "was founded", "spans": [[11, 18]]},
                "arguments": [{"text": "in 1911", "spans": [[19, 26]]}],
                "answer": {"text": "1911", "spans": [[22, 26]]},
                "evidence": {"text": MILL[:40], "spans": [[0, 40]]},
            }
        ],
    }


def test_no_answer_is_said_in_words(capsys):
    assert main(["extract", "-q", FOUNDED, "-p", RIVER]) == 0
    assert capsys.readouterr().out == "No answer found.\n"


def test_passage_files_keep_their_offsets_and_are_named(tmp_path, capsys):
    (tmp_path / "a.txt").write_text(RIVER)
    (tmp_path / "b.txt").write_bytes(f"Notes\r\n\r\n{MILL}".encode())
    command = ["extract", "-q", FOUNDED, "--passage-file", *map(str, sorted(tmp_path.iterdir()))]
    main(command)
    assert "b.txt" in capsys.readouterr().out
    main([*command, "--format", "jsonl"])
    assert json.loads(capsys.readouterr().out)["assertions"][0]["answer"]["spans"] == [[31, 35]]


def test_a_file_gets_a_line_for_each_row_whatever_is_wrong_with_some():
    lines = [
        json.dumps({"id": "007", "Question": FOUNDED, "context": MILL}).encode(),
        b"",
        json.dumps({"question": "", "passage": MILL}).encode(),
        b"{not json",
        b'{"question": "caf\xe9?", "passage": "x"}',
        json.dumps({"query": FOUNDED}).encode(),
        json.dumps({"question": FOUNDED, "passage": RIVER}).encode(),
    ]
    done = subprocess.run(
        [sys.executable, "-m", "tag_and_correct", "extract", "-"],
        input=b"\xef\xbb\xbf" + b"\r\n".join(lines),
        capture_output=True,
    )
    first, *failed, last = map(json.loads, done.stdout.splitlines())
    assert (first["id"], first["assertions"][0]["answer"]["text"]) == ("007", "1911")
    assert failed[0] == {"id": "3", "error": "line 3: the question is empty"}
    causes = ["line 4: not valid JSON", "line 5: it is not valid UTF-8", "columns ['query']"]
    assert all(cause in row["error"] for cause, row in zip(causes, failed[1:], strict=True))
    assert (last["id"], last["assertions"]) == ("7", [])
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["extract", "-q", "", "-p", MILL], "the question is empty"),
        (["extract", "-p", MILL], "-q with -p"),
        (["extract", "missing.jsonl"], "cannot read missing.jsonl"),
        (["extract", "-q", FOUNDED, "--passage-file", "missing.txt"], "cannot read missing.txt"),
        (["extract", "-q", FOUNDED, "-p", MILL, "--model", "./missing"], "no such folder"),
        (["extract", "-q", FOUNDED, "-p", MILL, "--model", "missing"], "no such folder"),
        (["evaluate", "missing.parquet"], "cannot read missing.parquet"),
        (["derive", "missing.json", "-o", "out.jsonl"], "cannot read missing.json"),
    ],
)
def test_a_mistake_gets_one_line(arguments, message, capsys):
    assert main(arguments) == 1
    out, err = capsys.readouterr()
    assert out == "" and err.count("\n") == 1 and message in err


def test_output_replaces_nothing_unasked(tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", [{"question": FOUNDED, "passage": MILL}])
    before, out = source.read_text(), tmp_path / "out.jsonl"
    out.write_text("precious")
    assert main(["extract", str(source), "-o", str(source), "--overwrite"]) == 1
    assert main(["extract", str(source), "-o", str(out)]) == 1
    assert (source.read_text(), out.read_text()) == (before, "precious")
    assert main(["extract", str(source), "-o", str(out), "--overwrite"]) == 0
    assert json.loads(out.read_text())["question"] == FOUNDED


def test_terminal_codes_are_not_passed_through(tmp_path, capsys):
    source = write_jsonl(tmp_path / "in.jsonl", [{"question": "When\x1b[2J?", "passage": MILL}])
    main(["extract", str(source), "--format", "text"])
    assert capsys.readouterr().out.startswith("When\ufffd[2J?\n")


def test_evaluate_gives_each_score_that_a_file_has_labels_for(tiny_checkpoint, tmp_path, capsys):
    rows = write_jsonl(tmp_path / "rows.jsonl", [row.to_record() for row in ROWS])
    items = tmp_path / "items.txt"
    items.write_text(f"sent_id:1\t{MILL} ||| {FOUNDED}\nOrsk Mill --> [was] begun in --> 1911\n")
    assert main(["evaluate", str(rows), str(items), "--model", str(tiny_checkpoint)]) == 0
    on_rows, on_items = map(json.loads, capsys.readouterr().out.splitlines())
    assert on_rows["bleu"] == 100
    assert on_rows.get("answer_f1") == (100 if "base" in tiny_checkpoint.name else None)
    assert on_items["fact_f1"] == 83.33


def test_inference_imports_neither_training_nor_spacy():
    heavy = "{'spacy', 'evaluate', 'gradio', 'pyarrow.parquet', 'tag_and_correct.training'}"
    run = "from tag_and_correct.cli import main; main(['extract', '-q', 'Who?', '-p', 'Ada left.'])"
    code = f"import sys; {run}; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_ctrl_c_while_the_package_loads_leaves_no_traceback(tmp_path):
    (tmp_path / "tag_and_correct.py").write_text("import signal; signal.raise_signal(2)")
    shutil.copy(ROOT / "tag_and_correct_command.py", tmp_path)
    start = [sys.executable, "-c", "from tag_and_correct_command import main; main()"]
    ended = subprocess.run(start, cwd=tmp_path, capture_output=True)
    assert (ended.returncode, ended.stderr) == (-signal.SIGINT, b"")
