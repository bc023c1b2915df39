import json
import os
import re
import runpy
import signal
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import torch
import transformers
from safetensors.torch import load_file
from samples import MILL, RIVER, ROWS, STORED, row, write_jsonl

from tag_and_correct import Extractor, train
from tag_and_correct.model.configuration import FORMAT_VERSION
from tag_and_correct.training.answers import answered_by_model, answered_by_rule
from tag_and_correct.training.corpus import is_validation

WATCHED_RUN = str(Path(__file__).with_name("watched_run.py"))
OWNER = "Who owns the mill?", "Orsk Mill, founded in 1911, makes paper. Its owner is Ada Reyes."
SHORTER = row(*OWNER, None, "owner", "is", "Ada Reyes")


@pytest.fixture
def command(tmp_path):
    """Fine-tunes a stored checkpoint, or starts from `--encoder`, with one file held out."""

    def arguments(output, options="", rows=ROWS, start=f"--model {STORED}/format-2-base"):
        data = write_jsonl(tmp_path / "rows.jsonl", [row.to_record() for row in rows])
        held_out = write_jsonl(tmp_path / "held.jsonl", [row.to_record() for row in ROWS])
        return (
            f"{start} --train_files {data} --validation_files {held_out} --use_cpu --bf16 false "
            f"--output_dir {tmp_path / output} --per_device_train_batch_size 2 {options}"
        ).split()

    return arguments


@pytest.mark.parametrize("name", ["format-1-base", "format-1-paper", "format-2-base"])
def test_a_stored_checkpoint_learns_a_new_wording_from_tuples_alone(name, command, tmp_path):
    options = "--max_steps 40 --learning_rate 3e-3"
    assert train.main(command("run", options, [SHORTER] * 8, f"--model {STORED / name}")) == 0
    before, after = map(Extractor.from_pretrained, (STORED / name, tmp_path / "run"))
    assert before.extract(*OWNER)[0].fields != SHORTER.fields
    assert after.extract(*OWNER, threshold=0)[0].fields == SHORTER.fields
    assert after.model.config.format_version == FORMAT_VERSION


def test_a_few_tuples_leave_the_heads_and_the_ranges(command, tmp_path):
    rows = [SHORTER, row("Where does the Lune rise?", RIVER, None, "Lune", "rises", "in Cumbria")]
    assert train.main(command("run", "--max_steps 30 --learning_rate 5e-4", rows * 8)) == 0
    before, after = map(Extractor.from_pretrained, (STORED / "format-2-base", tmp_path / "run"))
    assert after.extract(*OWNER)[0].answer.text == "Ada Reyes"
    assert after.extract(OWNER[0], RIVER) == []
    assert after.model.config.calibration != before.model.config.calibration
    (low, high), (old_low, old_high) = after.model.input_ranges, before.model.input_ranges
    assert (low <= old_low).all() and (high >= old_high).all() and (high > old_high).any()


def test_training_the_tuples_only_moves_no_weight_that_finds_answers(command, tmp_path):
    options = "--tuples_only --max_steps 40 --learning_rate 3e-3"
    assert train.main(command("run", options, [SHORTER] * 8 + ROWS[-2:])) == 0
    before, after = map(Extractor.from_pretrained, (STORED / "format-2-base", tmp_path / "run"))
    assert after.extract(*OWNER, threshold=0)[0].fields == SHORTER.fields
    old, new = (dict(extractor.model.encoder.named_parameters()) for extractor in (before, after))
    moved = {name.partition(".")[0] for name in old if not torch.equal(old[name], new[name])}
    assert moved == {"answer_distance", "tagging_decoder", "tag_projection"}
    assert after.model.config.calibration == before.model.config.calibration


def test_a_missing_short_answer_is_taken_from_within_the_tuple(bundled):
    founded, *_ = rows = [replace(row, answer=None) for row in ROWS[:3]]
    answers = [row.answer_text for row in answered_by_model(rows, bundled)]
    assert answers == ["1911", "ink", "Zoë Ødegård"]
    who = replace(founded, question="What was founded in 1911?")
    by_rule = [answered_by_rule(row, ["was", "in"]).answer_text for row in (founded, who)]
    assert by_rule == ["1911", "Orsk Mill"]


def test_a_small_file_still_gets_validation_rows(tmp_path):
    rows = [replace(row, article=f"mill {n}") for n, row in enumerate(ROWS)]
    assert not any(is_validation(row, 0.01) for row in rows)
    data = write_jsonl(tmp_path / "rows.jsonl", [row.to_record() for row in rows])
    options = f"--train_files {data} --validation_fraction 0.01 --max_steps 1"
    assert (
        train.main(f"--model {STORED}/format-2-base --output_dir {tmp_path} {options}".split()) == 0
    )
    assert json.loads((tmp_path / "eval_results.json").read_text())["eval_rows_rows"] == 1


def test_rows_that_cannot_be_used_are_counted(command, caplog):
    unusable = [row("Why? " * 40, MILL, "ink"), *[row("Who?", MILL, None, "Bo", "ran")] * 2]
    assert train.main(command("run", "--max_steps 1", [*ROWS, *unusable])) == 0
    assert "1 of 11 rows are not used: the question is too long" in caplog.text
    assert "2 of 11 rows are not used: no word of the tuple is in the passage" in caplog.text


@pytest.mark.parametrize("family", ["Bert", "Roberta", "DistilBert", "Electra"])
def test_any_encoder_trains_without_a_preset(family, command, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(STORED / "format-2-base")
    sizes = {"hidden_size": 24, "num_attention_heads": 2, "num_hidden_layers": 4}
    config = getattr(transformers, f"{family}Config")(vocab_size=200, pad_token_id=0, **sizes)
    for part in (tokenizer, transformers.AutoModel.from_config(config)):
        part.save_pretrained(tmp_path / "encoder")
    assert train.main(command("run", "--max_steps 2", start=f"--encoder {tmp_path}/encoder")) == 0
    extractor = Extractor.from_pretrained(tmp_path / "run")
    assert extractor.model.config.encoder_config.model_type == family.lower()
    assert extractor.extract(*OWNER, threshold=0)[0].answer.text in OWNER[1]


def test_a_killed_run_resumes_to_the_same_result(command, tmp_path):
    # An epoch is four steps, so this resumes in the middle of the second.
    options = "--max_steps 14 --save_steps 3 --save_total_limit 9 --learning_rate 1e-3"
    environment = os.environ | {"KILL_AT_STEP": "10"}
    died = subprocess.run([sys.executable, WATCHED_RUN, *command("run", options)], env=environment)
    assert died.returncode == -signal.SIGKILL
    (tmp_path / "run" / "checkpoint-9" / "trainer_state.json").write_text('{"cut sh')
    saved_at = (tmp_path / "run" / "checkpoint-6" / "optimizer.pt").stat().st_mtime_ns
    assert train.main(command("whole", options)) == 0
    for _ in ("resumed", "run again once finished"):
        assert train.main(command("run", options)) == 0
        for name in ("model.safetensors", "config.json", "eval_results.json"):
            assert (tmp_path / "run" / name).read_bytes() == (
                tmp_path / "whole" / name
            ).read_bytes()
    assert (tmp_path / "run" / "checkpoint-6" / "optimizer.pt").stat().st_mtime_ns == saved_at


def test_activation_checkpointing_changes_no_weight(command, tmp_path):
    assert train.main(command("plain", "--max_steps 3")) == 0
    assert train.main(command("saving", "--max_steps 3 --activation_checkpointing")) == 0
    plain, saving = (load_file(tmp_path / n / "model.safetensors") for n in ("plain", "saving"))
    torch.testing.assert_close(saving, plain)


def test_two_processes_train_one_model(command, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = (
        f"-m accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_port {port}"
    )
    arguments = command("run", "--num_train_epochs 2 --learning_rate 1e-3")
    environment = os.environ | {"ACCELERATE_USE_CPU": "1"}
    subprocess.run(
        [sys.executable, *launch.split(), WATCHED_RUN, *arguments], check=True, env=environment
    )
    first, second = (torch.load(tmp_path / "run" / f"rank-{rank}.pt") for rank in range(2))
    assert first["world"] == second["world"] == 2
    for weights in (second["weights"], load_file(tmp_path / "run" / "model.safetensors")):
        torch.testing.assert_close(first["weights"], weights, rtol=0, atol=0)
    start = Extractor.from_pretrained(STORED / "format-2-base").model.encoder.span_head.weight
    assert not torch.equal(first["weights"]["encoder.span_head.weight"], start)
    # Eight rows, shared between two batches of two, are two steps an epoch.
    config = json.loads((tmp_path / "run" / "config.json").read_text())
    assert config["training_run"]["settings"]["steps"] == 4


def test_the_example_shows_the_score_rising(tmp_path, monkeypatch, capsys):
    example = Path(__file__).parents[2] / "examples" / "fine_tuning" / "run.py"
    monkeypatch.setattr(sys, "argv", [str(example), str(tmp_path)])
    runpy.run_path(str(example))
    before, after = map(float, re.search(r"(\S+) -> (\S+)", capsys.readouterr().out).groups())
    assert after > before + 20


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--encoder bert", "takes no --preset or --encoder"),
        (f"--tuples_only --model {STORED}/format-1-paper", "needs a model with a pretrained"),
        ("--tuples_only --teacher roberta", "takes no --preset, --encoder or --teacher"),
        ("--validation_fraction 1", "less than 1"),
        ("--resume_from_checkpoint nowhere", "holds no saved state"),
        ("--epochs 3", "--epochs"),
    ],
)
def test_a_mistake_gets_one_line(options, message, command, capsys):
    assert train.main(command("run", options)) == 1
    assert message in capsys.readouterr().err
