"""Tiny models of both presets, trained offline by the real training command."""

import json
import os
from pathlib import Path

os.environ["HF_HUB_OFFLINE"] = "1"

import pytest
from hypothesis import settings
from samples import ROWS, write_jsonl
from transformers import AutoTokenizer, BertConfig, BertModel

from tag_and_correct import BUNDLED_CHECKPOINT, Extractor, train

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

PRESETS = Path(__file__).parent.parent / "hub_configs"
TINY = {"hidden_size": 48, "intermediate_size": 96, "num_attention_heads": 4}


@pytest.fixture(scope="session")
def tiny_arguments(tmp_path_factory):
    """The command line that trains a shrunken preset on the sample rows."""
    folder = tmp_path_factory.mktemp("inputs")
    rows = write_jsonl(folder / "rows.jsonl", [row.to_record() for row in ROWS])
    tokenizer = AutoTokenizer.from_pretrained(BUNDLED_CHECKPOINT)
    tokenizer.save_pretrained(folder / "encoder")
    encoder = BertConfig(num_hidden_layers=2, hidden_dropout_prob=0, **TINY)
    BertModel(encoder).save_pretrained(folder / "encoder")
    changes = {
        "base": {"sentence_head_layers": [1], "sentence_cuts": [0.01]},
        "paper": {"vocab_size": 600, "encoder_layers": 1, "tagging_layers": 1, "decoder_layers": 2},
    }
    for name, change in changes.items():
        (folder / name).mkdir()
        config = json.loads((PRESETS / name / "config.json").read_text())
        (folder / name / "config.json").write_text(
            json.dumps(config | TINY | change | {"dropout": 0.0})
        )
        training = (PRESETS / name / "training_args.json").read_text()
        (folder / name / "training_args.json").write_text(training)

    def arguments(preset, output, *extra):
        return [
            *f"--preset {folder / preset} --train_files {rows} --output_dir {output}".split(),
            *(["--encoder", str(folder / "encoder")] if preset == "base" else []),
            *"--validation_fraction 0 --vary false --max_steps 300 --warmup_steps 10".split(),
            *"--learning_rate 3e-3 --new_layer_speedup 1 --lr_scheduler_type linear".split(),
            *"--bf16 false --use_cpu true --disable_tqdm true --save_strategy no".split(),
            *extra,
        ]

    return arguments


@pytest.fixture(scope="session", params=["base", "paper"])
def tiny_checkpoint(request, tiny_arguments, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    assert train.main(tiny_arguments(request.param, folder)) == 0
    return folder


@pytest.fixture(scope="session")
def tiny(tiny_checkpoint):
    return Extractor.from_pretrained(tiny_checkpoint, device="cpu")


@pytest.fixture(scope="session")
def bundled():
    return Extractor.from_pretrained(device="cpu")
