"""A query's parse with its prepositions folded into the labels, as in the paper's Table I."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from spacy.tokens import Doc, Token

from ..errors import InputError
from .lexicon import PREPOSITIONS, closed_class_word, is_word

ROOT = "root"
_MARKERS = {"prep", "agent", "dative"}
_OBJECTS = {"pobj", "pcomp"}


@dataclass(eq=False, slots=True)
class Word:
    """Words point only up the tree. Cycles would keep the garbage collector busy in a batch."""

    token: Token
    tag: str
    dep: str
    closed: str | None
    """The word itself, if it is of a closed class."""
    head: "Word | None" = field(default=None, repr=False)
    prepositions: Sequence["Word"] = ()
    """Those that are folded into this word's label: `out`, `of` for `out of Africa`."""
    folded: bool = False
    """Whether this is a preposition that has gone into its object's label."""

    @property
    def parent_tag(self) -> str:
        return self.head.tag if self.head else ROOT


def read_tree(doc: Doc) -> list[Word]:
    """The query's words in order, without punctuation and white space."""
    _require_parse(doc)
    words = {
        token.i: Word(token, token.tag_, token.dep_.lower(), closed_class_word(token))
        for token in doc
        if is_word(token)
    }
    for word in words.values():
        word.head = next((words[up.i] for up in word.token.ancestors if up.i in words), None)
    objects = [(word, _prepositions(word)) for word in words.values() if word.dep in _OBJECTS]
    for word, prepositions in objects:
        if prepositions:
            _fold(word, prepositions)
    for word in words.values():
        # What else hung on a preposition, such as an adverb, moves up with the object.
        while word.head and word.head.folded:
            word.head = word.head.head
    return list(words.values())


def _require_parse(doc: Doc) -> None:
    for annotation, component in (("DEP", "parser"), ("TAG", "tagger")):
        if not doc.has_annotation(annotation):
            raise InputError(f"query_keywords needs a {component} before it in the spaCy pipeline")


def _prepositions(word: Word) -> list[Word]:
    """The chain of prepositions that `word` is the object of."""
    if word.tag == "IN":
        return []
    chain: list[Word] = []
    above = word.head
    # A participle such as `including` also has the label `prep`, but is of an open class.
    while above and above.closed in PREPOSITIONS and above.dep in _MARKERS | {"pcomp", "conj"}:
        chain.insert(0, above)
        above = None if above.dep == "conj" else above.head
    return chain


def _fold(word: Word, prepositions: list[Word]) -> None:
    word.prepositions = prepositions
    word.dep = "_".join(["prep", *(str(preposition.closed) for preposition in prepositions)])
    for preposition in prepositions:
        preposition.folded = True
