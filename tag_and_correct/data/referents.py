"""Finding what a pronoun subject stands for, where the grammar and the question agree on it."""

from collections.abc import Sequence, Set

import regex
from spacy.tokens import Doc, Token

from ..model.text import Span
from .clauses import lexicon
from .clauses.clause import be, children
from .question_words import content_stems

_NOT_PERSONS = lexicon.PLACES | lexicon.TIMES | {"WORK_OF_ART", "EVENT", "LAW", "NORP"}
_OPENING_TITLE = regex.compile(
    r"""(?:``|["“]) ?(.{2,90}?)[ ,]*(?:''|["”]) (?:\(.*?\) )?(?:is|was) """
)
_IN_A_NAME = ("det", "amod", "compound", "nummod", "poss", "nmod")


def find_referent(pronoun: Token, starts: dict[Doc, int], asked: Set[str]) -> Span | None:
    """The characters of the noun phrase, or None when unsure.

    `starts` has the sentences up to the pronoun's own, in order, with their offsets. `asked` has
    the stems of the question that the tuple lacks, among which the referent is usually named.
    """
    if _is_empty(pronoun):
        return None
    words = [w for doc in starts for w in doc if doc is not pronoun.doc or w.i < pronoun.i]
    topic = _topic(pronoun, words)
    if pronoun.lower_ == "it" and (title := _title(starts, pronoun, topic, asked)):
        return title
    nouns = [word for word in reversed(words) if _can_be(pronoun, word)]
    named = [noun for noun in nouns if asked & content_stems(_known_by(noun))]
    noun: Token | None
    if topic and (topic in named or not named and topic in nouns and _is_plain(topic)):
        noun = topic
    else:
        noun = next(filter(_is_subject, named), None)
    if noun is None and pronoun.lower_ in ("he", "she"):
        persons = [w for w in named if w.ent_type_ == "PERSON" and w.doc is not pronoun.doc]
        noun = persons[0] if len({word.lower_ for word in persons}) == 1 else None
    if noun is None:
        return None
    first, last = _mention(noun)
    return starts[noun.doc] + first.idx, starts[noun.doc] + last.idx + len(last)


def _title(
    starts: dict[Doc, int], pronoun: Token, topic: Token | None, asked: Set[str]
) -> Span | None:
    """A quoted title that opens the topic's sentence, and that the parser may take for a clause."""
    for doc, start in reversed(starts.items()):
        found = _OPENING_TITLE.match(doc.text)
        if found and doc is not pronoun.doc and asked & content_stems(found[1]):
            return start + found.start(1), start + found.end(1)
        if topic is not None and doc is topic.doc:
            break
    return None


def _is_plain(noun: Token) -> bool:
    """A name, or as little as `the island`: what a text keeps talking about."""
    first, last = _mention(noun)
    return noun.pos_ == "PROPN" or last.i - first.i <= 1


def _is_empty(pronoun: Token) -> bool:
    """The `it` of `it is said that` and `it is hard to`."""
    verb = pronoun.head
    carries_clause = children(verb, "ccomp", "xcomp") and verb.lemma_ in lexicon.IMPERSONAL_VERBS
    reported = pronoun.dep_ == "nsubjpass" and children(verb, "ccomp")
    return pronoun.lower_ == "it" and bool(carries_clause or reported)


def _is_subject(word: Token) -> bool:
    return word.dep_ in ("nsubj", "nsubjpass")


def _topic(pronoun: Token, words: Sequence[Token]) -> Token | None:
    """The last subject of a main clause, passing over those that are the same pronoun."""
    for word in reversed(words):
        main = word.head.dep_ == "ROOT" or word.doc is pronoun.doc and word.head.dep_ != "relcl"
        if _is_subject(word) and main and word.lower_ != pronoun.lower_:
            return word
    return None


def _can_be(pronoun: Token, noun: Token) -> bool:
    if noun.pos_ not in ("NOUN", "PROPN") or noun.dep_ in ("compound", "nmod", "amod"):
        return False
    plural = be(noun, past=False) == "are"
    if pronoun.lower_ == "they":
        return plural or noun.ent_type_ == "ORG"
    if pronoun.lower_ == "it":
        return not plural and noun.ent_type_ != "PERSON"
    return not plural and noun.pos_ == "PROPN" and noun.ent_type_ not in _NOT_PERSONS


def _mention(noun: Token) -> tuple[Token, Token]:
    """The first and last word of the noun's name, without its appositions and clauses."""
    first = min([noun, *(w.left_edge for w in noun.lefts if w.dep_ in _IN_A_NAME)])
    last = noun
    for word in noun.rights:
        if word.i == last.i + 1 and word.lower_ == "of" or word.dep_ in ("nummod", "conj"):
            inner = children(word, "pobj") if word.lower_ == "of" else [word]
            if inner and inner[0].i - last.i <= 6 and "(" not in noun.doc[last.i : word.i].text:
                last = _mention(inner[0])[1]
    for entity in noun.doc.ents:
        if entity.start <= noun.i < entity.end:
            first, last = min(first, entity[0]), max(last, entity[-1])
    return first, last


def _known_by(noun: Token) -> str:
    """A name is known by any of its words, and a common noun by itself."""
    first, last = _mention(noun)
    return noun.doc[first.i : last.i + 1].text if noun.pos_ == "PROPN" else noun.text
