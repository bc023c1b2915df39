"""All the clauses of a sentence."""

import regex
from spacy.tokens import Doc

from ...model.text import word_spans
from .clause import Clause
from .nouns import noun_clauses
from .verbs import verb_clauses


def find_clauses(sentence: Doc, past: bool = False) -> list[Clause]:
    """`past` sets the tense of a verb that has to be added. Merges hyphenated words in place."""
    _merge_compounds(sentence)
    return [
        clause
        for token in sentence
        for rule in (verb_clauses, noun_clauses)
        for clause in rule(token, past)
    ]


def _merge_compounds(sentence: Doc) -> None:
    """spaCy takes `semi-arid` for three tokens, and may hang them on different heads."""
    text = sentence.text
    compounds = [word for word in word_spans(text) if "-" in text[slice(*word)]]
    quotes = [quote.span() for quote in regex.finditer("``", text)]
    spans = (sentence.char_span(*characters) for characters in compounds + quotes)
    with sentence.retokenize() as retokenizer:
        for span in spans:
            if span is not None and len(span) > 1:
                retokenizer.merge(span, attrs={"LEMMA": span.text.lower()})
