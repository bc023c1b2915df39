import json

import pytest
import spacy
from samples import parsed, row, write_jsonl

from tag_and_correct.cli import main
from tag_and_correct.data import parsing

PARSES = {
    doc.text: doc
    for doc in map(
        parsed,
        [
            "Ada/NNP/nsubj/1 sold/VBD/ROOT/1/sell wool/NN/dobj/1 ./X/punct/1",
            "Fine/JJ/amod/1 weather/NN/ROOT/1 ./X/punct/1",
        ],
    )
}
PASSAGE = "Fine weather. Ada sold wool."


class KnownSentences:
    """A stand-in for a trained pipeline."""

    meta = {"lang": "en", "name": "known", "version": "1"}
    pipe_names = ["parser"]
    vocab = spacy.blank("en").vocab
    get_pipe_meta = staticmethod(spacy.Language.get_factory_meta)

    def __init__(self):
        self.seen = []
        self.stop_after = None

    def pipe(self, texts, batch_size):
        for text in texts:
            if len(self.seen) == self.stop_after:
                raise KeyboardInterrupt
            self.seen.append(text)
            yield PARSES[text]


@pytest.fixture
def pipeline(monkeypatch):
    known = KnownSentences()
    load = spacy.load
    monkeypatch.setattr(spacy, "load", lambda name: known if "_trf" in name else load(name))
    monkeypatch.setattr(parsing, "_SENTENCES_PER_COMMIT", 1)
    return known


@pytest.fixture
def command(tmp_path):
    answers = {"What did Ada sell?": ["wool"], "How was it?": ["Fine"], "Why?": [], "Who?": ["Bo"]}
    records = [
        {"question": question, "context": PASSAGE, "answers": {"text": texts}}
        for question, texts in answers.items()
    ]
    source = write_jsonl(tmp_path / "squad.jsonl", records)
    return ["derive", str(source), "-o", str(tmp_path / "rows.jsonl")]


def test_writes_rows_and_accounts_for_every_question(pipeline, command, tmp_path, capsys):
    assert main(command) == 0
    first, second, third = map(json.loads, (tmp_path / "rows.jsonl").read_text().splitlines())
    expected = row("What did Ada sell?", PASSAGE, "wool", "Ada", "sold", "wool").to_record()
    assert [text for text, is_keyword, *_ in first.pop("question_words") if is_keyword] == [
        "Ada",
        "sell",
    ]
    assert first == expected | {"id": "squad-1"}
    assert second["tuple"] is None and second["answer"] == {"text": "Fine", "start": 0}
    assert third["tuple"] is third["answer"] is None
    assert [line.strip() for line in capsys.readouterr().err.splitlines()] == [
        "4 questions",
        "1 kept with a tuple (25.0%)",
        "1 kept as unanswerable",
        "1 kept without a tuple: no clause holds the whole answer",
        "1 dropped: the answer is not in the passage",
    ]


def test_an_interrupted_run_resumes_without_parsing_twice(pipeline, command, tmp_path):
    pipeline.stop_after = 1
    assert main(command) == 130
    assert not (tmp_path / "rows.jsonl").exists()
    pipeline.stop_after = None
    assert main(command) == 0
    assert sorted(pipeline.seen) == sorted(PARSES)


def test_a_missing_pipeline_is_named(command, capsys):
    assert main([*command, "--parser", "no_such_pipeline"]) == 1
    assert "cannot load the spaCy pipeline 'no_such_pipeline'" in capsys.readouterr().err
