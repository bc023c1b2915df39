"""Clauses that a noun phrase implies without a verb: appositions, titles and possessives."""

from collections.abc import Iterator

from spacy.tokens import Token

from . import lexicon
from .clause import Argument, Clause, be, children

_NOMINAL = ("NOUN", "PROPN")


def noun_clauses(noun: Token, past: bool) -> Iterator[Clause]:
    if noun.dep_ == "appos":
        yield from _appositions(noun, past)
    elif noun.dep_ == "poss" and noun.pos_ == "PROPN" and noun.head.pos_ in _NOMINAL:
        verb = "had" if past else "have" if be(noun, past) == "are" else "has"
        cut = {noun.i, *(word.i for word in children(noun, "case"))}
        cut |= {word.i for word in children(noun.head, "conj", "cc")}
        yield Clause("possessive", noun, [verb], [Argument(noun.head, required=True)], cut)
    elif noun.ent_type_ == "PERSON" and noun.dep_ != "compound":
        yield from _titles(noun, past)


def _appositions(noun: Token, past: bool) -> Iterator[Clause]:
    host = noun.head
    cut = {noun.i, *(word.i for word in children(host, "conj", "cc", "case", "appos"))}
    if host.ent_type_ in lexicon.PLACES and noun.ent_type_ == "GPE":
        if noun.left_edge.i > 0 and noun.left_edge.nbor(-1).text == ",":
            yield Clause("place", host, ["is"], [Argument(noun, required=True, glue="in")], cut)
        return
    if host.pos_ not in _NOMINAL or noun.pos_ not in _NOMINAL and noun.lower_ != "one":
        return
    if lexicon.TIMES & {host.ent_type_, noun.ent_type_} or _is_list_item(noun):
        return
    if noun.left_edge.like_num and noun.lower_ != "one" or children(host, "neg"):
        return
    # The name is the subject, whichever comes first.
    named_last = noun.pos_ == "PROPN" and host.pos_ == "NOUN"
    subject, description = (noun, host) if named_last else (host, noun)
    article = "" if description.pos_ != "NOUN" or _is_determined(description) else "the"
    argument = Argument(description, required=True, glue=article)
    yield Clause("apposition", subject, [be(subject, past)], [argument], cut)


def _is_list_item(noun: Token) -> bool:
    """The parser takes the items of a list without `and` for appositions."""
    after_semicolon = any(word.text == ";" for word in noun.doc[noun.head.i : noun.i])
    chained = noun.head.dep_ == "appos" or len(children(noun.head, "appos")) > 2
    return after_semicolon or chained


def _is_determined(noun: Token) -> bool:
    return noun.tag_ == "NNS" or bool(children(noun, "det", "poss", "nummod"))


def _titles(name: Token, past: bool) -> Iterator[Clause]:
    """`Portuguese explorer Ferdinand Magellan` says that he was a Portuguese explorer."""
    outside = [word for word in name.lefts if word.ent_type_ != "PERSON"]
    titles = [word for word in outside if word.dep_ in ("compound", "nmod")]
    if titles and titles[-1].pos_ in _NOMINAL and not titles[-1].text.endswith("."):
        cut = {word.i for word in [*outside, *name.rights]}
        glue = "" if _is_determined(titles[-1]) else "the"
        yield Clause("title", name, [be(name, past)], [Argument(titles[-1], True, glue)], cut)
