"""WebAssertions items with people's tuples, in BenchIE's annotation format."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import InputError
from ...files import read_lines
from ...model.text import split_words
from ..rows import Row
from .headless import first_line

_ITEM = re.compile(r"\s*sent_id:\s*(\S*)\s+(.*)\|\|\|(.*)")
_OPTIONAL_WORDS = re.compile(r"\[(.*?)\]")


@dataclass(frozen=True)
class AnnotatedItem:
    question: str
    passage: str
    wordings: list[list[str]] = field(default_factory=list)
    """Each right tuple as [subject, predicate, object], with optional words in brackets."""
    id: str = ""

    @property
    def row(self) -> Row:
        """With the first of the wordings that add the fewest words to the passage."""
        present = set(split_words(self.passage.casefold()))

        def added(text: str) -> int:
            return sum(word not in present for word in split_words(text.casefold()))

        def spelled(slot: str) -> str:
            text = _OPTIONAL_WORDS.sub(lambda found: "" if added(found[1]) else found[1], slot)
            return " ".join(text.split()) or slot.strip("[]")

        tuples = (tuple(filter(None, map(spelled, w))) for w in self.wordings if w[0] and w[1])
        fields = min(tuples, key=lambda fields: added(" ".join(fields)))
        return Row(self.id, self.question, self.passage, fields=fields)


def is_annotated(path: str | Path, encoding: str | None = None) -> bool:
    return first_line(Path(path), (".txt", ".tsv"), encoding).lstrip().startswith("sent_id:")


def read_annotated(path: str | Path, encoding: str | None = None) -> list[AnnotatedItem]:
    """`sent_id:N<TAB>passage ||| question`, then lines of `subject --> predicate --> object`."""
    items: list[AnnotatedItem] = []
    places = []
    for record in read_lines(path, "line", encoding=encoding):
        place, line = f"{path}, {record.place}", record.values.get("line", "")
        slots = [slot.strip() for slot in line.split("-->")]
        if found := _ITEM.match(line):
            items.append(AnnotatedItem(found[3].strip(), found[2].strip(), id=found[1]))
            places.append(place)
        elif items and len(slots) == 3:
            items[-1].wordings.append(["" if slot == "XXX" else slot for slot in slots])
        elif not (items and slots[-1].startswith("Cluster")):
            raise InputError(f"{place}: {record.error or 'neither an item, a cluster nor a tuple'}")
    for place, item in zip(places, items, strict=True):
        if not (item.question and item.passage):
            raise InputError(f"{place}: the question or the passage is empty")
        if not any(subject and predicate for subject, predicate, _ in item.wordings):
            raise InputError(f"{place}: the item {item.question!r} has no tuple")
    return items
