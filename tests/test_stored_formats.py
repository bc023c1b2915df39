"""Checkpoints as earlier releases wrote them, with the results that those releases gave."""

import json
import shutil

import pytest
import torch
from samples import STORED
from transformers import AutoModel

from tag_and_correct import Extractor
from tag_and_correct.model.configuration import FORMAT_VERSION

NAMES = ["format-1-base", "format-1-paper", "format-2-base"]


def assert_results_as_stored(extractor, name, tolerance):
    records = list(map(json.loads, (STORED / f"{name}.jsonl").read_text().splitlines()))
    assert records[0]["assertions"]
    for record in records:
        facts = [f.to_dict() for f in extractor.extract(record["question"], record["passage"])]
        assert facts == [
            fact | {"score": pytest.approx(fact["score"], abs=tolerance)}
            for fact in record["assertions"]
        ]


def test_the_current_format_has_a_fixture():
    assert f"format-{FORMAT_VERSION}-base" in NAMES


@pytest.mark.parametrize("name", NAMES)
def test_it_opens_whole_and_gives_the_results_of_its_release(name):
    _, found = AutoModel.from_pretrained(STORED / name, output_loading_info=True)
    assert not any(found.values())
    extractor = Extractor.from_pretrained(STORED / name, device="cpu", dtype=torch.float32)
    assert_results_as_stored(extractor, name, 0.001)


@pytest.mark.parametrize("name", NAMES)
def test_it_survives_use_in_the_default_precision_and_saving(name, tmp_path):
    extractor = Extractor.from_pretrained(STORED / name, device="cpu")
    assert_results_as_stored(extractor, name, 0.02)
    extractor.save_pretrained(tmp_path)
    saved = Extractor.from_pretrained(tmp_path, device="cpu")
    torch.testing.assert_close(saved.model.state_dict(), extractor.model.state_dict())
    assert_results_as_stored(saved, name, 0.02)


@pytest.mark.parametrize("load", [Extractor.from_pretrained, AutoModel.from_pretrained])
def test_a_newer_format_is_refused_by_name(load, tmp_path):
    shutil.copytree(STORED / NAMES[-1], tmp_path, dirs_exist_ok=True)
    config = json.loads((tmp_path / "config.json").read_text()) | {"format_version": 99}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(ValueError, match="format version 99.*upgrade tag-and-correct"):
        load(tmp_path)
