"""`extract` on whole files: columns, formats, resuming, signals and several processes."""

import csv
import itertools
import json
import os
import pty
import signal
import socket
import subprocess
import sys
import termios
from functools import partial

import pytest
from samples import MILL, RIVER, write_jsonl

from tag_and_correct import Extractor
from tag_and_correct.bulk.formats import FORMATS
from tag_and_correct.bulk.jobs import Job, answer
from tag_and_correct.bulk.resuming import skip_finished
from tag_and_correct.cli import main

COMMAND = [sys.executable, "-m", "tag_and_correct", "extract"]
FOUNDED = "When was Orsk Mill founded?"
ROWS = [
    {"id": "007", "question": FOUNDED, "passage": MILL},
    {"id": "007", "question": "", "passage": MILL},
    {"id": "=1+1", "question": "Who owns\nthe mill, Zoë?", "passage": MILL},
    {"id": 4, "question": FOUNDED, "passage": RIVER},
]


@pytest.fixture(autouse=True)
def one_model(bundled, monkeypatch):
    monkeypatch.setattr(Extractor, "from_pretrained", lambda name: bundled)


@pytest.fixture
def source(tmp_path):
    return write_jsonl(tmp_path / "in.jsonl", ROWS)


def extract(*arguments):
    return main(["extract", *map(str, arguments)])


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_options_name_other_columns(tmp_path, capsys):
    path = tmp_path / "in.csv"
    path.write_bytes(f"Ref;Query;Body Text\r\n007;{FOUNDED};{MILL}\r\n".encode("cp1252"))
    assert extract(path) == 1
    assert "no question among the columns ['ref', 'query', 'body_text']" in capsys.readouterr().err
    names = ["--id-column", "ref", "--question-column", "Query", "--passage-column", "Body Text"]
    assert extract(path, *names) == 0
    (record,) = records(capsys.readouterr().out)
    assert (record["id"], record["assertions"][0]["answer"]["text"]) == ("007", "1911")


def test_csv_has_a_line_for_every_row(source, tmp_path, capsys):
    assert extract(source, "--format", "csv", "-o", tmp_path / "out.csv") == 1
    assert "1 of 4 rows could not be used; the first is line 2" in capsys.readouterr().err
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        found, bad, formula, unanswered = csv.DictReader(file)
    assert [found[key] for key in ("id", "subject", "predicate", "arguments")] == [
        *("007", "Orsk Mill", "was founded", "in 1911")
    ]
    assert MILL[int(found["answer_start"]) : int(found["answer_end"])] == found["answer"] == "1911"
    assert bad["error"] == "line 2: the question is empty"
    assert (formula["id"], formula["question"]) == ("'=1+1", ROWS[2]["question"])
    assert (unanswered["question"], unanswered["rank"], unanswered["error"]) == (FOUNDED, "", "")


@pytest.mark.parametrize("style", FORMATS)
def test_every_format_names_the_document(style, tmp_path, capsys):
    (tmp_path / "river.md").write_text(RIVER)
    (tmp_path / "mill.md").write_bytes(MILL.encode("utf-16"))
    assert extract("-q", FOUNDED, "--passage-file", *tmp_path.iterdir(), "--format", style) == 0
    out = capsys.readouterr().out
    assert "mill.md" in out and "river.md" not in out


@pytest.mark.parametrize(
    ("content", "message"),
    [(" \n", "a.md is empty"), ("a" * 2_000_001, "limit of 2,000,000")],
    ids=["empty", "long"],
)
def test_an_unusable_document_is_named(content, message, tmp_path, capsys):
    (tmp_path / "a.md").write_text(content)
    assert extract("-q", FOUNDED, "--passage-file", tmp_path / "a.md") == 1
    assert message in capsys.readouterr().err


def test_rows_before_the_damage_in_a_file_are_answered(tmp_path, capsys):
    (tmp_path / "in.json").write_text(json.dumps(ROWS[:3])[:-20])
    assert extract(tmp_path / "in.json") == 1
    out, err = capsys.readouterr()
    assert ["error" in record for record in records(out)] == [False, True]
    assert "in.json: line 1: not valid JSON" in err


def test_bad_rows_do_not_pile_up_in_memory(bundled):
    endless = (Job(number, error="bad") for number in itertools.count())
    jobs = itertools.chain([Job("good", FOUNDED, [MILL])], endless)
    first, *rest = itertools.islice(answer(bundled, jobs), 2501)
    assert first.facts and [job.id for job in rest] == list(range(2500))


@pytest.mark.parametrize("name", ["jsonl", "csv"])
def test_output_cut_at_any_byte_resumes_to_the_whole(name, bundled, tmp_path):
    style, out = FORMATS[name](), tmp_path / "out"
    facts = bundled.extract(FOUNDED, MILL)
    jobs = [
        Job("1", "Zoë,\n?", facts=facts * 2),
        Job("1", error="bad"),
        Job(None, "=", facts=facts),
    ]
    whole = (style.start + "".join(map(style.row, jobs))).encode(style.encoding)
    for size in range(len(whole) + 1):
        out.write_bytes(whole[:size])
        left = iter(jobs)
        start = b"" if list(skip_finished(out, style, left)) else style.start.encode(style.encoding)
        assert out.read_bytes() + start + "".join(map(style.row, left)).encode() == whole


@pytest.mark.parametrize("style", ["jsonl", "csv"])
def test_resume_finishes_and_still_reports_earlier_bad_rows(style, source, tmp_path, capsys):
    out = tmp_path / "out"
    command = [source, "-o", out, "--format", style, "--resume"]
    extract(*command)
    whole = out.read_bytes()
    for size in (len(whole) - 9, len(whole), 20):
        out.write_bytes(whole[:size])
        capsys.readouterr()
        assert extract(*command) == 1 and "1 of 4 rows" in capsys.readouterr().err
        assert out.read_bytes() == whole


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("precious", ["--resume"], "not results in this format"),
        ("precious", ["--resume", "--format", "csv"], "not results in this format"),
        ('{"id": "007", "question": "Why?", "assertions": []}\n{', ["--resume"], "row 1 is not"),
        ("precious", ["--resume", "--format", "html"], "jsonl or csv"),
        ("precious", ["--overwrite", "--top-k", "0"], "1 or more"),
    ],
)
def test_a_refused_run_leaves_the_output_alone(content, options, message, source, capsys):
    out = source.with_name("out")
    out.write_text(content)
    assert extract(source, "-o", out, *options) == 1
    assert message in capsys.readouterr().err and out.read_text() == content


def test_the_file_behind_stdin_is_not_overwritten(source, capsys):
    own_stdin = os.dup(0)
    with source.open() as file:
        os.dup2(file.fileno(), 0)
    try:
        assert extract("-", "-o", source, "--overwrite") == 1
    finally:
        os.dup2(own_stdin, 0)
        os.close(own_stdin)
    assert "also an input" in capsys.readouterr().err and records(source.read_text()) == ROWS


def shown_on_terminal(stream, monkeypatch, *arguments):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with os.fdopen(terminal, "w") as file, os.fdopen(screen, "rb", 0) as shown:
        with monkeypatch.context() as patch:
            patch.setattr(sys, stream, file)
            extract(*arguments)
        print("END", file=file, flush=True)
        text = b""
        while b"END" not in text:
            text += shown.read(65536)
    return text.decode()


def test_a_terminal_gets_colour_and_a_progress_bar(source, monkeypatch, capsys):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    question = ["-q", FOUNDED, "-p", MILL]
    assert "\x1b[0m, makes paper." in shown_on_terminal("stdout", monkeypatch, *question)
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in shown_on_terminal("stdout", monkeypatch, *question)
    assert "4/4" in shown_on_terminal("stderr", monkeypatch, source)
    assert len(records(capsys.readouterr().out)) == 4


@pytest.mark.parametrize(("stop", "status"), [("interrupt", 130), ("close the pipe", 141)])
def test_a_run_that_is_stopped_ends_quietly(stop, status, tmp_path):
    rows = [{"question": "Who left?", "passage": "Ada left."}] * 5000
    command = [*COMMAND, write_jsonl(tmp_path / "in.jsonl", rows)]
    # A shell's background job passes on that it ignores Ctrl-C.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, preexec_fn=listen, **pipes) as process:
        assert json.loads(process.stdout.readline())["id"] == "1"
        if stop == "interrupt":
            process.send_signal(signal.SIGINT)
            assert len(process.stdout.readlines()) < len(rows) - 1
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", status)


LAUNCHED = """
import os, sys
from tag_and_correct import Extractor
from tag_and_correct.bulk import processes
from tag_and_correct.cli import main

def noting(self, pairs, stream=Extractor.stream, **options):
    for facts in stream(self, pairs, **options):
        with open(f"answered-{os.environ['RANK']}-of-{os.environ['WORLD_SIZE']}", "a") as note:
            note.write(".")
        yield facts

Extractor.stream, processes._JOBS_EACH = noting, 4
sys.exit(main(sys.argv[1:]))
"""


def test_two_processes_share_a_file_and_write_each_row_once_in_order(tmp_path, capsys):
    rows = [
        {"question": FOUNDED, "passage": MILL.replace("1911", f"{1900 + n}")} for n in range(21)
    ]
    source = write_jsonl(tmp_path / "in.jsonl", rows)
    (tmp_path / "launched.py").write_text(LAUNCHED)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    launch = (
        f"-m accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port {port}"
    )
    done = subprocess.run(
        [sys.executable, *launch.split(), "launched.py", "extract", source],
        cwd=tmp_path,
        env=os.environ | {"ACCELERATE_USE_CPU": "1", "CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert [
        (row["id"], row["assertions"][0]["answer"]["text"]) for row in records(done.stdout)
    ] == [(f"{n + 1}", f"{1900 + n}") for n in range(21)]
    shares = {note.name: note.stat().st_size for note in tmp_path.glob("answered-*")}
    assert shares == {"answered-0-of-2": 11, "answered-1-of-2": 10}
