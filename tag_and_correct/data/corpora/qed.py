"""QED: real search queries from Natural Questions. Its two releases differ in schema."""

from collections.abc import Iterator
from typing import Any

from ..rows import Row, Skipped, locate

# Answers this close together are items of one list.
_LIST_GAP = 12


def rows(record: dict[str, Any], default_id: str) -> Iterator[Row | Skipped]:
    passage = record["paragraph_text"]
    if "original_nq_answers" in record:
        if record["annotation"]["explanation_type"] != "single_sentence":
            yield Skipped("QED finds no single sentence that answers")
            return
        wordings = record["original_nq_answers"]
        parts = [(part["string"], part["start"]) for part in wordings[0]]
        others = tuple(" ".join(part["string"] for part in wording) for wording in wordings)
    else:
        if record["answer_type"] == "none" or not record["answer_spans"]:
            yield Skipped("QED finds that the passage does not answer")
            return
        starts = (start for start, _ in record["answer_spans"])
        parts, others = list(zip(record["answer_text"], starts, strict=True)), ()
    (start, end), *later = sorted(locate(passage, *part) for part in parts)
    for next_start, next_end in later:
        if next_start - end <= _LIST_GAP:
            end = max(end, next_end)
    yield Row(
        id=str(record.get("example_id", default_id)),
        question=record["question_text"],
        passage=passage,
        article=record.get("title_text", ""),
        answer=(start, end),
        other_answers=others,
    )
