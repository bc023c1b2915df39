"""The work folder, which holds all that a comparison needs to go on, here or on another machine."""

import json
import os
import pickle
import zlib
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from transformers import AutoTokenizer, PreTrainedTokenizerBase

from tag_and_correct import InputError, TagAndCorrectConfig, TagAndCorrectProcessor
from tag_and_correct.data.corpora import read_corpus
from tag_and_correct.data.rows import Row
from tag_and_correct.training.building import build_from_scratch
from tag_and_correct.training.corpus import usable_rows
from tag_and_correct.training.targets import Targets

from .batches import Batch, encode
from .passages import choose_rows
from .settings import FULL_MODEL, Settings

Result = dict[str, Any]
"""A system's `predictions`, a list of fields for each test row, and how it was trained."""


class Folder:
    def __init__(
        self, path: Path, files: Sequence[str] = (), test_files: Sequence[str] = (), **given: Any
    ) -> None:
        """Start a comparison on these files and `Settings`, or go on with the one that is there."""
        self.path = path
        record = path / "settings.json"
        sources = {"files": [*map(str, files)], "test_files": [*map(str, test_files)]}
        if not record.exists():
            if not files:
                raise InputError(f"{path} holds no comparison yet: give --files")
            self._prepare(files, test_files, Settings(**given))
            _write(record, json.dumps(sources | asdict(Settings(**given)), indent=2).encode())
        saved = json.loads(record.read_text())
        for name, value in (given | (sources if files or test_files else {})).items():
            if saved[name] != value:
                raise InputError(f"{path} was started with {name} {saved[name]}: use a new folder")
        self.settings = Settings(**{name: saved[name] for name in saved.keys() - sources.keys()})

    def _prepare(self, files: Sequence[str], test_files: Sequence[str], settings: Settings) -> None:
        training, test = choose_rows(files, test_files, settings)
        config = settings.config(FULL_MODEL)
        tokenizer = learn_tokenizer(config, training)
        tokenizer.save_pretrained(self.path / "tokenizer")
        for name, rows in (("train", training), ("test", test)):
            usable = usable_rows(name, rows, TagAndCorrectProcessor(tokenizer, config))
            lines = (json.dumps(row.to_record(), ensure_ascii=False) + "\n" for row in usable)
            _write(self.path / f"{name}.jsonl", "".join(lines).encode())

    @cached_property
    def training_rows(self) -> list[Row]:
        return list(read_corpus(self.path / "train.jsonl"))

    @cached_property
    def test_rows(self) -> list[Row]:
        return list(read_corpus(self.path / "test.jsonl"))

    @cached_property
    def tokenizer(self) -> PreTrainedTokenizerBase:
        return AutoTokenizer.from_pretrained(self.path / "tokenizer")

    def batches(self, workers: int = 1) -> list[Batch]:
        path = self.path / "batches.pickle"
        if not path.exists():
            processor = TagAndCorrectProcessor(self.tokenizer, self.settings.config(FULL_MODEL))
            made = encode(self.training_rows, Targets(processor), self.settings.batch_size, workers)
            _write(path, pickle.dumps(made))
        return pickle.loads(path.read_bytes())

    def result(self, system: str) -> Result | None:
        path = self._result_path(system)
        if not path.exists():
            return None
        result = json.loads(path.read_text())
        if result["test_checksum"] != self._test_checksum():
            raise InputError(f"{path} was made on other test rows: delete it")
        return result

    def save(self, system: str, result: Result) -> None:
        record = result | {"test_checksum": self._test_checksum()}
        _write(self._result_path(system), json.dumps(record).encode())

    def _result_path(self, system: str) -> Path:
        return (
            self.path / "predictions" / f"{'-'.join(system.lower().replace('+', '').split())}.json"
        )

    def _test_checksum(self) -> int:
        return zlib.crc32((self.path / "test.jsonl").read_bytes())


def learn_tokenizer(config: TagAndCorrectConfig, rows: Sequence[Row]) -> PreTrainedTokenizerBase:
    texts = dict.fromkeys(text for row in rows for text in (row.question, row.passage))
    return build_from_scratch(config, texts)[1]


def _write(path: Path, content: bytes) -> None:
    """Whole or not at all, as a file's being there marks its work as done."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(f".{os.getpid()}")
    unfinished.write_bytes(content)
    unfinished.replace(path)
