"""Parse the training queries with the teacher, into WORK/{train,held-out}.spacy.

python corpus.py DATA WORK TEACHER
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

from queries import groups
from spacy.tokens import Doc, DocBin

from tag_and_correct.data.parsing import CachedParser

# Tags are harder to learn than arcs, so only a share of the larger groups keeps its arcs.
WITH_ARCS = {"renamed": 0.25, "typed": 0.25}


def rebuilt(doc: Doc, words: list[str]) -> Doc:
    """The same parse on `words`, which may lack the last token."""
    kept = doc[: len(words)]
    return Doc(
        doc.vocab,
        words,
        spaces=[bool(token.whitespace_) for token in kept[:-1]] + [False],
        tags=[token.tag_ for token in kept],
        heads=[token.head.i for token in kept],
        deps=[token.dep_ for token in kept],
    )


def with_extra_space(doc: Doc, place: int) -> Doc:
    """A doubled space is a token of its own, which hangs on the word before it."""
    columns = [
        (t.text, bool(t.whitespace_), t.tag_, t.head.i + (t.head.i > place), t.dep_) for t in doc
    ]
    columns.insert(place + 1, (" ", False, "_SP", place, "dep"))
    words, spaces, tags, heads, deps = map(list, zip(*columns, strict=True))
    return Doc(doc.vocab, words, spaces, tags=tags, heads=heads, deps=deps)


def tags_only(doc: Doc) -> Doc:
    words, spaces = [token.text for token in doc], [bool(token.whitespace_) for token in doc]
    return Doc(doc.vocab, words, spaces, tags=[token.tag_ for token in doc])


def forms(group: str, doc: Doc, random: Random) -> Iterator[Doc]:
    yield doc if random.random() < WITH_ARCS.get(group, 1) else tags_only(doc)
    if group == "searches":
        yield tags_only(doc)
    place = random.randrange(len(doc))
    if random.random() < 0.01 and doc[place].whitespace_:
        yield with_extra_space(doc, place)
    if group == "written" and doc[-1].text == "?" and not any(doc[-1].children) and len(doc) > 1:
        # Capitals and the question mark come and go apart. The teacher's parse barely changes.
        if (draw := random.random()) < 0.1:
            yield rebuilt(doc, [token.text for token in doc[:-1]])
        elif draw < 0.2:
            yield rebuilt(doc, [token.lower_ for token in doc])
        elif draw < 0.7:
            yield tags_only(rebuilt(doc, [token.lower_ for token in doc[:-1]]))


def main(data: Path, work: Path, teacher: str) -> None:
    parser, random = CachedParser(teacher, work / "cache"), Random(0)
    parts = {name: DocBin(["TAG", "HEAD", "DEP"]) for name in ("train", "held-out")}
    for group, queries in groups(data).items():
        parser.prepare(queries)
        for doc in map(parser.__getitem__, queries):
            if group == "held-out":
                parts[group].add(doc)
                continue
            for form in forms(group, doc, random):
                parts["train"].add(form)
    for name, part in parts.items():
        part.to_disk(work / f"{name}.spacy")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
