"""QAMR: free-form questions on single sentences, which stand in a file of their own."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...files import Columns, Record, numbered_lines
from ..rows import Row, Skipped
from .headless import first_line
from .treebank import detokenize

_SENTENCE, _QUESTION, _ANSWER = 0, 5, 6
_LINE = re.compile(r"[^\t]*\t[\d ]*\t(?:[^\t]*\t){4} *\d[\d ]*(?:\t|\s*$)")


def is_qamr(path: Path, encoding: str | None = None) -> bool:
    return bool(_LINE.match(first_line(path, (".tsv",), encoding)))


def sentence_files(path: str | Path) -> list[Path]:
    return sorted(Path(path).parent.glob("wiki-sentences.tsv*"))


def read_records(path: Path, encoding: str | None = None) -> Iterator[Record]:
    beside = sentence_files(path)
    if not beside:
        raise InputError(f"{path}: a QAMR file needs wiki-sentences.tsv beside it")
    lines = numbered_lines(beside[0], encoding)
    sentences = dict(line.strip().partition("\t")[::2] for _, line in lines)
    for number, line in numbered_lines(path, encoding):
        yield Columns().record(number, "line", partial(_parse_line, line, sentences))


def _parse_line(line: str, sentences: dict[str, str]) -> dict[str, Any]:
    columns = line.rstrip("\r\n").split("\t")
    if not _LINE.match(line):
        raise InputError(f"QAMR has token positions in tab-separated column {_ANSWER + 1}")
    if columns[_SENTENCE] not in sentences:
        raise InputError(f"wiki-sentences.tsv has no sentence {columns[_SENTENCE]!r}")
    return {
        "sentence_id": columns[_SENTENCE],
        "tokens": sentences[columns[_SENTENCE]].split(),
        "question": columns[_QUESTION],
        "positions": sorted(map(int, columns[_ANSWER].split())),
    }


def rows(record: dict[str, Any], default_id: str) -> Iterator[Row | Skipped]:
    passage, tokens = detokenize(record["tokens"])
    positions = record["positions"]
    first, last = positions[0], positions[-1]
    # People often leave out a comma or an article; a wider gap means separate phrases.
    if last - first > len(positions):
        yield Skipped("the answer is not one stretch of the sentence")
        return
    yield Row(
        id=default_id,
        question=record["question"],
        passage=passage,
        article=record["sentence_id"],
        answer=(tokens[first][0], tokens[last][1]),
    )
