"""WebAssertions items with people's tuples, in BenchIE's annotation format."""

from dataclasses import dataclass, field
from pathlib import Path

from ...errors import InputError
from ...files import numbered_lines, require_unicode


@dataclass(frozen=True)
class AnnotatedItem:
    question: str
    passage: str
    wordings: list[list[str]] = field(default_factory=list)
    """Each right tuple as [subject, predicate, object], with optional words in brackets."""


def read_annotated(path: str | Path) -> list[AnnotatedItem]:
    """`sent_id:N<TAB>passage ||| question`, then lines of `subject --> predicate --> object`."""
    items: list[AnnotatedItem] = []
    for number, line in numbered_lines(path):
        require_unicode(line, f"{path}, line {number}")
        slots = [slot.strip() for slot in line.split("-->")]
        if line.lstrip().startswith("sent_id:") and "\t" in line and "|||" in line:
            passage, _, question = line.partition("\t")[2].rpartition("|||")
            items.append(AnnotatedItem(question.strip(), passage.strip()))
        elif items and len(slots) == 3:
            items[-1].wordings.append(["" if slot == "XXX" else slot for slot in slots])
        elif not (items and slots[-1].startswith("Cluster")):
            raise InputError(f"{path}, line {number}: neither an item, a cluster nor a tuple")
    for item in items:
        if not item.wordings:
            raise InputError(f"{path}: the item {item.question!r} has no tuple")
    return items
