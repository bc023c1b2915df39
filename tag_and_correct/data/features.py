"""A row as a typed example of a dataset, with the passage's words and their tags."""

from collections.abc import Sequence
from typing import Any

from datasets import ClassLabel, Features, List, Value

from ..model import TagAndCorrectConfig
from ..model.text import overlapping, word_spans
from .alignment import bio_tags, limited, locate_fields
from .rows import Row

_TEXT = Value("string")


def features(config: TagAndCorrectConfig) -> Features:
    """The first columns are those of a row, so that a saved dataset can be trained on."""
    return Features(
        {
            "id": _TEXT,
            "article": _TEXT,
            "question": _TEXT,
            "passage": _TEXT,
            "tuple": {"subject": _TEXT, "predicate": _TEXT, "arguments": List(_TEXT)},
            "answer": {"text": _TEXT, "start": Value("int32")},
            "other_answers": List(_TEXT),
            "label": ClassLabel(names=["irrelevant", "relevant"]),
            "words": List(_TEXT),
            "word_spans": List(List(Value("int32"), length=2)),
            "tags": List(ClassLabel(names=config.tag_names)),
            "wordings": List(List(_TEXT)),
        }
    )


def example(
    row: Row, config: TagAndCorrectConfig, *, relevant: bool, wordings: Sequence[Sequence[str]]
) -> dict[str, Any]:
    spans, record = word_spans(row.passage), row.to_record()
    fields = limited(row.fields or (), config.max_arguments)
    copied = [
        {n for word in field if not isinstance(word, str) for n in overlapping(spans, word)}
        for field in locate_fields(fields, row.passage, row.answer, config.glue_words)
    ]
    return {name: record[name] for name in ("id", "article", "question", "passage")} | {
        "tuple": record["tuple"],
        "answer": record["answer"],
        "other_answers": list(row.other_answers),
        "label": int(relevant),
        "words": [row.passage[start:end] for start, end in spans],
        "word_spans": spans,
        "tags": bio_tags(copied, len(spans)),
        "wordings": list(wordings),
    }
