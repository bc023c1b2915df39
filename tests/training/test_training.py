import json
import re
import subprocess
import sys
from dataclasses import replace
from random import Random

from hypothesis import given
from hypothesis import strategies as st
from samples import MILL, ROWS, WITH_TUPLE, row, write_jsonl

from tag_and_correct import Extractor, train
from tag_and_correct.model.configuration import END, IGNORED, SPLIT
from tag_and_correct.training.corpus import is_validation
from tag_and_correct.training.export import export
from tag_and_correct.training.targets import Targets
from tag_and_correct.training.variation import Contexts, restyle

SHORT_RUN = "--max_steps 6 --save_strategy steps --save_steps 3 --vary true".split()
SHORT_RUN += ["--per_device_train_batch_size", "2"]


def test_another_recipe_does_not_take_over_a_folder(tiny_arguments, tmp_path, capsys):
    assert train.main(tiny_arguments("paper", tmp_path, *SHORT_RUN)) == 0
    assert train.main(tiny_arguments("base", tmp_path, *SHORT_RUN)) == 1
    assert "holds another run" in capsys.readouterr().err


def test_accelerate_launch_scores_validation_rows_as_it_goes(tiny_arguments, tmp_path):
    rows = [replace(row, article=f"article {n}") for n in range(6) for row in ROWS]
    data = write_jsonl(tmp_path / "mills.jsonl", [row.to_record() for row in rows])
    extra = f"--train_files {data} --validation_fraction 0.5 --eval_steps 3".split()
    launch = [sys.executable, "-m", "accelerate.commands.launch", "-m", "tag_and_correct.train"]
    arguments = tiny_arguments("base", tmp_path / "run", *SHORT_RUN, *extra)
    subprocess.run([*launch, *arguments], check=True)
    state = json.loads((tmp_path / "run" / "checkpoint-6" / "trainer_state.json").read_text())
    scored = [entry for entry in state["log_history"] if "eval_mills_bleu" in entry]
    assert [entry["step"] for entry in scored] == [3, 6]
    assert scored[0]["eval_mills_rows"] == sum(is_validation(row, 0.5) for row in rows)
    assert "eval_mills_answer_f1" in scored[0]


def test_an_export_is_half_the_size_and_gives_the_same_tuples(tiny, tiny_checkpoint, tmp_path):
    export(tiny_checkpoint, tmp_path)
    size = sum(file.stat().st_size for file in tmp_path.glob("*.safetensors"))
    assert size < 0.55 * (tiny_checkpoint / "model.safetensors").stat().st_size
    results = Extractor.from_pretrained(tmp_path).stream(
        (r.question, r.passage) for r in WITH_TUPLE
    )
    assert [facts[0].fields for facts in results] == [row.fields for row in WITH_TUPLE]


def labels_for(extractor, *fields):
    return Targets(extractor.processor).encode(row("What?", MILL, "paper", *fields), Random(0))


def test_a_word_that_is_neither_passage_nor_glue_is_left_out(bundled):
    odd = labels_for(bundled, "Orsk Mill", "cheerfully makes", "paper")
    assert odd == labels_for(bundled, "Orsk Mill", "makes", "paper")
    assert odd["labels"].count(SPLIT) == 2 and odd["labels"][-1] == END


def test_a_tuple_whose_predicate_cannot_be_written_still_trains_the_tags(bundled):
    example = labels_for(bundled, "Orsk Mill", "produces", "paper")
    assert example["labels"] == [IGNORED]
    assert {bundled.model.config.tag_names[tag] for tag in example["tag_labels"] if tag > 0} == {
        "S-B",
        "S-I",
        "A0-B",
    }


def test_a_long_passage_trains_on_the_window_with_the_answer(bundled):
    filler = "Rain fell all day. " * 300
    long = row("What?", f"{filler}{MILL} {filler}", "paper", "Orsk Mill", "makes", "paper")
    example = Targets(bundled.processor).encode(long, Random(0))
    assert example["window"].characters(*example["answer_positions"]) == long.answer
    assert example["sentence_labels"].count(1) == 1


@given(st.sampled_from([row for row in ROWS if row.answer]), st.integers(0, 10**6))
def test_a_variation_keeps_its_answer_or_truly_lacks_it(original, seed):
    rng = Random(seed)
    varied = restyle(Contexts(ROWS).vary(original, rng, unanswerable_rate=0.4), rng)
    if varied.answerable:
        assert re.sub(r"[][</>]", "", varied.answer_text.lower()) == original.answer_text.lower()
    else:
        assert original.answer_text.lower() not in varied.passage.lower()
