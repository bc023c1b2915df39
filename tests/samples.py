"""Made-up rows and helpers that several test files use."""

import json
from pathlib import Path

from spacy.lang.en import English
from spacy.tokens import Doc

from tag_and_correct.data.rows import Row, locate

STORED = Path(__file__).parent / "fixtures" / "checkpoints"
MILL = "Orsk Mill, founded in 1911, makes paper. It doesn't sell ink. Its owner is Zoë Ødegård."
RIVER = "The Lune rises in Cumbria. It is 53.5 miles long and reaches the sea at Plover Scar."


def row(question, passage, answer=None, *fields):
    span = answer and locate(passage, answer, None)
    return Row(question, question, passage, answer=span, fields=fields or None)


ROWS = [
    row("When was Orsk Mill founded?", MILL, "1911", "Orsk Mill", "was founded", "in 1911"),
    row("What does the mill not sell?", MILL, "ink", "It", "doesn't sell", "ink"),
    row("who owns the mill", MILL, "Zoë Ødegård", "Its owner", "is", "Zoë Ødegård"),
    row("How long is the Lune?", RIVER, "53.5 miles", "It", "is", "53.5 miles long"),
    row("lune mouth", RIVER, "Plover Scar", "It", "reaches", "the sea", "at Plover Scar"),
    row("Where does the Lune rise?", RIVER, None, "The Lune", "rises", "in Cumbria"),
    row("What does Orsk Mill make?", MILL, "paper"),
    row("Who painted the chapel?", RIVER),
]
WITH_TUPLE = [row for row in ROWS if row.fields]


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def assert_true_spans(fact, passage, glue=None):
    """Each phrase is its spans' text, in order, with nothing between but added words."""
    for phrase in (fact.subject, fact.predicate, *fact.arguments, fact.answer, fact.evidence):
        if phrase is None:
            continue
        rest, added = f" {phrase.text} ", []
        for start, end in phrase.spans:
            assert 0 <= start < end <= len(passage)
            assert fact.evidence.spans[0][0] <= start and end <= fact.evidence.spans[0][1]
            before, found, rest = rest.partition(f" {passage[start:end]} ")
            assert found, (phrase, passage[start:end])
            added += before.split()
            rest = f" {rest}"
        assert glue is None or set(added + rest.split()) <= set(glue)


_POS = {"NNP": "PROPN", "NN": "NOUN", "VB": "VERB", "MD": "AUX", "JJ": "ADJ", "IN": "ADP"}


def parsed(annotated):
    """A parse from `word/TAG/label/head[/lemma[/ENTITY]]` items, where head is a word's index."""
    items = [(item.split("/") + ["", ""])[:6] for item in annotated.split()]
    words, tags, labels, heads, lemmas, entities = map(list, zip(*items, strict=True))
    touching = [word in (",", ".", ")", "'s", "n't") for word in words[1:]] + [True]
    return Doc(
        English().vocab,
        words=words,
        spaces=[not (joined or w == "(") for w, joined in zip(words, touching, strict=True)],
        tags=tags,
        pos=[next((p for t, p in _POS.items() if tag.startswith(t)), "X") for tag in tags],
        deps=labels,
        heads=[int(head) for head in heads],
        lemmas=[lemma or word.lower() for word, lemma in zip(words, lemmas, strict=True)],
        ents=[f"B-{entity}" if entity else "O" for entity in entities],
    )
