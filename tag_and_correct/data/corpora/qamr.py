"""QAMR: free-form questions on single sentences, which stand in a file of their own."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...files import numbered_lines
from ..rows import Row, Skipped
from .treebank import detokenize

_SENTENCE, _QUESTION, _ANSWER = 0, 5, 6


def read_sentences(questions_file: Path) -> dict[str, str]:
    beside = sorted(questions_file.parent.glob("wiki-sentences.tsv*"))
    if not beside:
        raise InputError(f"{questions_file}: a QAMR file needs wiki-sentences.tsv beside it")
    return dict(line.strip().partition("\t")[::2] for _, line in numbered_lines(beside[0]))


def parse_line(line: str, sentences: dict[str, str]) -> dict[str, Any]:
    columns = line.rstrip("\r\n").split("\t")
    if len(columns) <= _ANSWER:
        raise InputError(f"QAMR has at least {_ANSWER + 1} tab-separated columns")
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
