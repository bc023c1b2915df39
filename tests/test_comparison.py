"""The comparison in benchmarks/, on the sample rows."""

import shutil
import sys
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch
from samples import MILL, ROWS, WITH_TUPLE, parsed, write_jsonl

from tag_and_correct import InputError, TagAndCorrectModel, TagAndCorrectProcessor
from tag_and_correct.evaluation.metrics import TupleBleu
from tag_and_correct.training.corpus import is_validation
from tag_and_correct.training.targets import Targets

# The benchmarks are not part of the installed package.
sys.path.insert(0, str(Path(__file__).parent.parent))

from benchmarks.comparison.__main__ import main
from benchmarks.comparison.batches import encode, without_roles
from benchmarks.comparison.bootstrap import interval, resampled_bleu
from benchmarks.comparison.extractive import extract
from benchmarks.comparison.folder import Folder
from benchmarks.comparison.passages import HELD_OUT, choose_rows, shortened
from benchmarks.comparison.recurrent import Seq2Ast, Seq2Seq
from benchmarks.comparison.settings import FROM_SCRATCH, FULL_MODEL, Settings

TINY = "--width 64 --depth 0.1 --dropout 0 --steps 150 --warmup-steps 20 --learning-rate 0.003"
REFERENCES = [list(row.fields) for row in WITH_TUPLE]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The six systems, trained and tested on the same few rows."""
    path = tmp_path_factory.mktemp("comparison")
    rows = str(write_jsonl(path / "rows.jsonl", [row.to_record() for row in ROWS]))
    files = ["--files", rows, "--test-files", rows, "--max-words", "0"]
    assert main([str(path), *files, *TINY.split(), "--systems", *FROM_SCRATCH]) == 0
    return Folder(path)


def predictions(folder, system):
    """In the order of the sample rows."""
    said = zip(folder.test_rows, folder.result(system)["predictions"], strict=True)
    by_question = {row.question: fields for row, fields in said}
    return [by_question[row.question] for row in WITH_TUPLE]


@pytest.mark.parametrize("system", ["Seq2Seq", "Seq2Ast", FULL_MODEL, "without semantic tags"])
def test_a_system_that_writes_learns_the_rows(folder, system):
    assert predictions(folder, system) == REFERENCES


def test_tagging_only_learns_all_but_the_added_word(folder):
    said = predictions(folder, "Tagging only")
    assert said == [["Orsk Mill", "founded", "in 1911"], *REFERENCES[1:]]


def test_without_the_question_a_passage_has_one_tuple(folder):
    said = predictions(folder, "without question")
    assert said[0] == said[1] == said[2] in REFERENCES[:3]
    assert said[3] == said[4] == said[5] in REFERENCES[3:]


def test_tagging_only_has_no_corrector(folder):
    model = TagAndCorrectModel(folder.settings.config("Tagging only"))
    assert not list(model.corrector.parameters())


def test_plain_tags_are_those_that_the_ablation_trains_on(folder):
    config = folder.settings.config("without semantic tags")
    targets = Targets(TagAndCorrectProcessor(folder.tokenizer, config))
    [expected], [semantic] = encode(folder.training_rows, targets, 8), folder.batches()
    assert semantic["tag_labels"].max() > 2
    assert np.array_equal(without_roles(semantic, config)["tag_labels"], expected["tag_labels"])


@pytest.mark.parametrize("baseline", [Seq2Seq, Seq2Ast])
def test_a_baseline_sees_neither_later_words_nor_padding(folder, baseline):
    model = baseline(folder.settings.config(baseline.__name__))
    batch = {name: torch.tensor(ids).long() for name, ids in folder.batches()[0].items()}
    length = int(batch["attention_mask"][0].sum())
    assert length < batch["input_ids"].shape[1]
    alone = {name: ids[:1, : 4 if name == "labels" else length] for name, ids in batch.items()}
    torch.testing.assert_close(
        model(**alone).logits, model(**batch).logits[:1, :4], atol=1e-4, rtol=0
    )


def test_the_table_comes_from_the_predictions_and_nothing_runs_twice(folder, tmp_path, capsys):
    copy = Folder(shutil.copytree(folder.path, tmp_path / "copy"))
    (copy.path / "train.jsonl").unlink()
    copy.save("Seq2Ast", {"predictions": [[""]] * len(WITH_TUPLE)})
    assert main([str(copy.path), "--systems", *FROM_SCRATCH]) == 0
    table = capsys.readouterr().out
    assert f"| {FULL_MODEL} | 100.0 [100.0, 100.0] | 59.32 |" in table
    assert "| Seq2Ast | 0.0 [0.0, 0.0] | 35.76 |" in table
    assert "| -100.0 [-100.0, -100.0] | -23.56 |" in table
    assert "Not run yet: Extractive" in table


def test_a_folder_refuses_other_settings_and_other_test_rows(folder, tmp_path):
    with pytest.raises(InputError, match="started with steps 150"):
        Folder(folder.path, steps=7)
    with pytest.raises(InputError, match="give --files"):
        Folder(tmp_path)
    copy = Folder(shutil.copytree(folder.path, tmp_path / "copy"))
    write_jsonl(copy.path / "test.jsonl", [ROWS[0].to_record()])
    with pytest.raises(InputError, match="other test rows"):
        copy.result(FULL_MODEL)


def test_the_bootstrap_resamples_the_metric():
    said = [[subject, "is", *arguments[:1]] for subject, _, *arguments in REFERENCES]
    scores = TupleBleu().compute(predictions=said, references=REFERENCES)
    # With one passage, every resample is the whole set.
    whole = resampled_bleu(said, [replace(row, passage=MILL) for row in WITH_TUPLE])
    assert {column: values[0] for column, values in whole.items()} == pytest.approx(scores)
    low, high = interval(resampled_bleu(said, WITH_TUPLE)["bleu"])
    assert low < scores["bleu"] < high


@pytest.mark.parametrize(
    ("max_words", "passage"),
    [
        (4, None),
        (5, "It doesn't sell ink."),
        (11, "It doesn't sell ink. Its owner is Zoë Ødegård."),
    ],
)
def test_a_passage_is_the_answers_sentence_and_a_neighbour_that_fits(max_words, passage):
    short = shortened(ROWS[1], max_words, Random(0))
    assert (short and short.passage) == passage


def test_test_rows_are_held_out_by_article_and_their_passages_are_unseen(tmp_path):
    rows = [
        replace(ROWS[5], article=f"article {n}", passage=f"The Lune rises {n % 250} times.")
        for n in range(400)
    ]
    path = write_jsonl(tmp_path / "rows.jsonl", [row.to_record() for row in rows])
    training, test = choose_rows([path], [], Settings())
    assert test and all(is_validation(row, HELD_OUT) for row in test)
    assert not any(is_validation(row, HELD_OUT) for row in training)
    assert not {row.passage for row in training} & {row.passage for row in test}


def test_extractive_gives_the_clause_that_the_ranker_prefers():
    sentence = """Ann/NNP/nsubj/1 sells/VBZ/ROOT/1 ink/NN/dobj/1
        and/CC/cc/1 makes/VBZ/conj/1 paper/NN/dobj/4"""

    class Parser:
        prepare = staticmethod(list)

        def __getitem__(self, text):
            return parsed(sentence)

    def shared_words(question, statements):
        return [len(set(question.split()) & set(statement.split())) for statement in statements]

    rows = [
        replace(ROWS[5], question=question, passage=parsed(sentence).text)
        for question in ("who makes paper", "who sells ink")
    ]
    expected = [["Ann", "makes", "paper"], ["Ann", "sells", "ink"]]
    assert extract(rows, Parser(), shared_words) == expected
