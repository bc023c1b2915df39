"""Putting a clause into words: which modifiers of each phrase stay."""

from collections.abc import Iterator, Set
from dataclasses import dataclass
from itertools import pairwise

from spacy.tokens import Token

from . import lexicon
from .clause import Argument, Clause, Piece, children, set_off

_CLOSERS = {"(": ")", "[": "]", "“": "”", '"': '"', "``": "''", "‘": "’"}
_PREMODIFIERS = ("poss", "amod", "nmod", "compound", "nummod", "det")
_INCOMPLETE_ALONE = ("ADJ", "ADP", "ADV", "NUM")
_SHORT_PHRASE = 7
_LONG_LIST = 12


@dataclass(frozen=True)
class Wording:
    """A clause's subject, predicate and arguments, word by word."""

    fields: list[list[Piece]]

    @property
    def tokens(self) -> list[Token]:
        return [piece for field in self.fields for piece in field if isinstance(piece, Token)]

    def __len__(self) -> int:
        return sum(not token.is_punct for token in self.tokens)


def word_clause(clause: Clause, wanted: Set[Token] | None = None) -> Wording:
    """The clause with all its arguments or, given `wanted` tokens, as short as it can hold them."""
    return _Writer(clause, wanted).wording()


class _Writer:
    def __init__(self, clause: Clause, wanted: Set[Token] | None) -> None:
        self.clause = clause
        self.compact = wanted is not None
        self.wanted = wanted or frozenset()

    def wording(self) -> Wording:
        predicate, arguments = list(self.clause.predicate), []
        verbs = [piece for piece in predicate if isinstance(piece, Token)]
        for argument in self._kept_arguments():
            words = self._phrase(argument.head)
            if verbs and self._joins_predicate(argument.head, verbs[-1]):
                predicate = sorted([*predicate, *words], key=lambda word: getattr(word, "i", -1))
            elif words:
                arguments.append([argument.glue, *words] if argument.glue else words)
        fields = [self._phrase(self.clause.subject, whole=True), predicate, *arguments]
        return Wording([_punctuate(field) for field in fields])

    def _joins_predicate(self, head: Token, verb: Token) -> bool:
        """An adverb before the verb, or a preposition left bare after it."""
        if head.dep_ == "prep":
            return head.i == verb.i + 1 and not head.n_rights
        inside = self.clause.subject.i < head.i < verb.i
        return inside and head.dep_ == "advmod" and head.tag_ != "WRB"

    def _kept_arguments(self) -> list[Argument]:
        every = self.clause.arguments
        kept = [a for a in every if not self.compact or a.required or self._holds_wanted(a.head)]
        if all(
            argument.head.dep_ == "advmod" and not self._holds_wanted(argument.head)
            for argument in kept
        ):
            # A bare verb says too little: add what completes it.
            spare = [a for a in every if a.head.dep_ != "advmod" or a.glue][:1]
            kept = [a for a in every if a in kept or a in spare]
        return kept

    def _branch(self, token: Token) -> Iterator[Token]:
        token = self.clause.antecedents.get(token.i, token)
        yield token
        for child in token.children:
            if child.i not in self.clause.cut:
                yield from self._branch(child)

    def _holds_wanted(self, token: Token) -> bool:
        return any(word in self.wanted for word in self._branch(token))

    def _size(self, token: Token) -> int:
        return sum(not word.is_punct for word in self._branch(token))

    def _phrase(self, head: Token, whole: bool = False) -> list[Piece]:
        """`whole` marks the subject, which must go on naming the same thing."""
        head = self._stand_in(self.clause.antecedents.get(head.i, head), whole)
        words: list[Piece] = []
        owner: list[Piece] = []
        for child in sorted([head, *head.children]):
            if child == head:
                words.append(head)
            elif child.tag_ == "WP$" and child.i in self.clause.antecedents:
                words.append("the")
                owner = ["of", *self._phrase(child)]
            elif child.i not in self.clause.cut and self._keeps(child, whole):
                if child.dep_ in ("conj", "appos") and child.left_edge.i > head.i:
                    mark = child.left_edge.nbor(-1)
                    words += [mark] if mark.text in (",", ";", ":", "(") else []
                words += self._phrase(child, whole)
        return words + owner

    def _stand_in(self, head: Token, whole: bool) -> Token:
        """An example, an apposition or one item of a long list, where nothing else is wanted."""
        inside = {word for word in self._branch(head) if word in self.wanted}
        if not inside or head.pos_ not in ("NOUN", "PROPN") or children(head, "case"):
            return head
        examples = [] if whole else _examples(head)
        if examples and inside <= set(examples[0].subtree):
            return self._stand_in(examples[0], whole)
        names = children(head, "appos")
        if len(names) == 1 and (names[0].pos_ != "PROPN" or head.ent_type_ in lexicon.PLACES):
            names = []
        for other in [*names, *(head.conjuncts if self._is_loose_list(head, whole) else ())]:
            later = other.i > head.i and other.i not in self.clause.cut
            if later and other in inside and inside <= set(other.subtree):
                return self._stand_in(other, whole)
        return head

    def _is_loose_list(self, item: Token, whole: bool) -> bool:
        """A long list of which each item makes a true statement alone."""
        items = sorted([item, *item.conjuncts])
        joins = {word.lower_ for member in items for word in children(member, "cc")}
        return (
            self.compact
            and not whole
            and joins <= {"and", "as"}
            and items[0].head.lower_ not in ("between", "among")
            and items[0].dep_ not in ("attr", "appos")
            and self._size(items[0]) > _LONG_LIST
            and items[-1].i - items[0].i > _SHORT_PHRASE / 2
        )

    def _keeps(self, child: Token, whole: bool) -> bool:
        label, head = child.dep_, child.head
        if child.is_space or label == "punct" and child not in self.wanted:
            return False
        if label in ("cc", "preconj"):
            later = [word for word in children(head, "conj") if word.i not in self.clause.cut]
            # In `his or her party`, the parser gives `or` no conjunct.
            inner = child.i > head.i and not children(head, "conj") and head.dep_ in _PREMODIFIERS
            wanted = not later and child in self.wanted
            joined = [word for word in later if word.i > child.i]
            return inner or wanted or any(self._keeps(word, whole) for word in joined)
        if self._holds_wanted(child):
            return True
        if _is_bracketed(child) or label in ("parataxis", "intj", "meta"):
            return False
        if label == "conj":
            return not self._is_loose_list(head, whole)
        if label == "appos":
            return not set_off(child)
        if label in ("relcl", "acl"):
            return not set_off(child) and (not self.compact or self._restricts(child, whole))
        if label == "advcl":
            return not self.compact or not set_off(child) and self._size(child) <= _SHORT_PHRASE
        if label == "prep":
            return self._keeps_preposition(child, whole)
        return not (label == "advmod" and child.lower_ in ("also", "however") and self.compact)

    def _keeps_preposition(self, preposition: Token, whole: bool) -> bool:
        head = preposition.head
        if set_off(preposition) and preposition.i > head.i:
            return not self.compact and preposition.lower_ not in lexicon.EXAMPLE_PREPOSITIONS
        if not self.compact or preposition.lower_ == "of" or head.pos_ in _INCOMPLETE_ALONE:
            return True
        if head.pos_ in ("VERB", "AUX"):
            return not any(word.dep_ == "prep" and word.i < preposition.i for word in head.rights)
        if preposition.lower_ in lexicon.EXAMPLE_PREPOSITIONS and head.tag_ == "NNS":
            return False
        complement = preposition.lower_ in lexicon.COMPLEMENT_PREPOSITIONS
        short = self._size(preposition) <= _SHORT_PHRASE
        return (
            complement and short and head not in self.wanted or self._restricts(preposition, whole)
        )

    def _restricts(self, modifier: Token, whole: bool) -> bool:
        """Whether the noun would name something else without this modifier."""
        noun = modifier.head
        ranked = any(
            word.tag_ in ("JJS", "RBS") or word.lower_ in lexicon.RANKING_WORDS
            for word in noun.doc[noun.left_edge.i : noun.i + 1]
        )
        if ranked or noun.lower_ in lexicon.LIGHT_NOUNS:
            return True
        if modifier.dep_ == "acl" and children(modifier, "mark", "aux"):
            return noun not in self.wanted
        return whole and noun.pos_ != "PROPN" and self._size(modifier) <= _SHORT_PHRASE


def _examples(noun: Token) -> list[Token]:
    """What follows `including` or `such as`."""
    return [
        example
        for word in children(noun, "prep")
        if word.lower_ == "including" or word.lower_ == "as" and children(word, "amod")
        for example in children(word, "pobj")
    ]


def _is_bracketed(token: Token) -> bool:
    """Whether a bracket opens between the head and this modifier of it."""
    first, last = sorted([token.i, token.head.i])
    marks = [word.text for word in token.doc[first:last]]
    opened = marks.count("(") + marks.count("[") - marks.count(")") - marks.count("]")
    return opened > 0 if token.i > token.head.i else opened < 0


def _punctuate(words: list[Piece]) -> list[Piece]:
    """Bring back the marks between neighbours, and leave no bracket or quote unpaired."""
    marked = words[:1]
    for before, word in pairwise(words):
        if isinstance(before, Token) and isinstance(word, Token):
            gap = list(word.doc[before.i + 1 : word.i])
            marked += gap if all(mark.is_punct or mark.is_space for mark in gap) else []
        marked.append(word)
    return _pair_marks(marked)


def _pair_marks(words: list[Piece]) -> list[Piece]:
    paired: list[Piece] = []
    open_marks: list[Token] = []
    for word in words:
        if not isinstance(word, Token):
            paired.append(word)
        elif open_marks and word.text == _CLOSERS[open_marks[-1].text]:
            open_marks.pop()
            paired.append(word)
        elif word.text in _CLOSERS and word.tag_ != "''":
            open_marks.append(word)
            paired.append(word)
        elif word.text not in _CLOSERS.values() or word.tag_ == "POS":
            paired.append(word)
    for mark in reversed(open_marks):
        last = paired[-1]
        following = list(last.doc[last.i + 1 : last.i + 2]) if isinstance(last, Token) else []
        if [word.text for word in following] == [_CLOSERS[mark.text]]:
            paired += following
        else:
            paired = [word for word in paired if word is not mark]
    return paired
