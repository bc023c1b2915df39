"""Reading a query equation off the dependency tree."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from .equation import Operand, QueryEquation, Term
from .tree import Word

_MODIFIERS = {"compound", "amod", "nmod", "nummod", "quantmod", "advmod", "det", "predet"}
_SUBJECTS = {"nsubj", "nsubjpass", "csubj"}
_COMPLEMENTS = {"attr", "acomp"}
_CLAUSES = {"relcl", "acl"}


@dataclass(frozen=True)
class _Link:
    """A phrase on its way up the tree, in search of a predicate."""

    head: Word
    role: str = ""
    prepositions: tuple[str, ...] = ()
    negated: bool = False
    alternative: bool = False

    @property
    def markers(self) -> tuple[str, ...]:
        return ("or",) * self.alternative + ("not",) * self.negated + self.prepositions


def link_keywords(words: Sequence[Word], keywords: Collection[Word]) -> QueryEquation:
    return _Linker(words, keywords).equation()


class _Linker:
    def __init__(self, words: Sequence[Word], keywords: Collection[Word]) -> None:
        self._phrases: dict[Word, list[Word]] = defaultdict(list)
        for word in words:
            # Prepositions and negations become markers, whether they are selected or not.
            if word in keywords and not word.folded and not _negates(word):
                self._phrases[_phrase_head(word, keywords)].append(word)
        self._modifiers = {word for phrase in self._phrases.values() for word in phrase}
        self._modifiers -= self._phrases.keys()
        self._arguments: dict[Word, list[_Link]] = {head: [] for head in self._phrases}
        self._predicates: dict[Word, _Link] = {}
        self._negated = {word.head for word in words if _negates(word)}

        children: dict[Word | None, list[Word]] = defaultdict(list)
        for word in words:
            if not word.folded:
                children[word.head].append(word)
        top_down = list(children[None])
        for word in top_down:
            top_down += children[word]
        rising: dict[Word, list[_Link]] = {}
        for word in reversed(top_down):
            below = [replace(x, role=child.dep) for child in children[word] for x in rising[child]]
            rising[word] = self._link(word, below)
        for root in children[None]:
            self._predicates |= {link.head: link for link in rising[root]}

    def equation(self) -> QueryEquation:
        mentioned = {link.head for links in self._arguments.values() for link in links}
        terms = []
        for head, links in self._arguments.items():
            predicate = replace(self._predicates.get(head, _Link(head)), prepositions=())
            if links or predicate.markers or head not in mentioned:
                links = sorted(links, key=lambda x: (x.role not in _SUBJECTS, x.head.token.i))
                terms.append(Term(self._operand(predicate), tuple(map(self._operand, links))))
        return QueryEquation(terms)

    def _link(self, word: Word, below: list[_Link]) -> list[_Link]:
        """Attach the phrases `below` a word, and return those that stand for its subtree."""
        if word in self._phrases:
            own = _Link(word, negated=word in self._negated)
        elif word in self._modifiers or not below:
            return below
        else:
            own, below = _stand_in(below, negated=word in self._negated)
        prepositions = tuple(preposition.token.lower_ for preposition in word.prepositions)
        own = replace(
            own,
            prepositions=prepositions or own.prepositions,
            alternative=own.alternative or _follows_or(word),
        )
        subjects = [link for link in below if link.role in _SUBJECTS]
        rising = [own]
        for link in below:
            if link.role == "conj":
                rising.append(replace(link, prepositions=link.prepositions or own.prepositions))
                if _is_verb(link.head) and not self._has_subject(link.head):
                    self._arguments[link.head] += subjects
            elif link.role in _CLAUSES and _is_verb(link.head):
                # The noun is an argument of its own relative clause.
                role = "dobj" if self._has_subject(link.head) else "nsubj"
                self._arguments[link.head].append(_Link(own.head, role))
                self._predicates[link.head] = link
            else:
                self._arguments[own.head].append(link)
        return rising

    def _has_subject(self, predicate: Word) -> bool:
        return any(link.role in _SUBJECTS for link in self._arguments[predicate])

    def _operand(self, link: _Link) -> Operand:
        tokens = [word.token for word in self._phrases[link.head]]
        text = tokens[0].text
        for before, token in pairwise(tokens):
            between = token.doc[before.i + 1 : token.i]
            joined = not any(part.whitespace_ or part.is_space for part in (before, *between))
            text += (between.text if joined else " ") + token.text
        return Operand(text, tuple(token.i for token in tokens), link.markers)


def _stand_in(below: list[_Link], *, negated: bool) -> tuple[_Link, list[_Link]]:
    """The phrase that takes a discarded word's place (a copula's complement), and the rest."""
    others = [link for link in below if link.role not in _SUBJECTS]
    if negated:
        denied = (others or below)[0]
        below = [replace(link, negated=True) if link is denied else link for link in below]
    chosen = min(below, key=lambda x: (x.role not in _COMPLEMENTS, x.role not in _SUBJECTS))
    return chosen, [link for link in below if link is not chosen]


def _phrase_head(word: Word, keywords: Collection[Word]) -> Word:
    while word.head and word.head in keywords and not _negates(word.head):
        if not (word.dep == "prt" or (word.dep in _MODIFIERS and not _is_clause(word.head))):
            break
        word = word.head
    return word


def _is_verb(word: Word) -> bool:
    return word.tag.startswith("VB")


def _is_clause(word: Word) -> bool:
    return _is_verb(word) and word.dep not in _MODIFIERS


def _negates(word: Word) -> bool:
    return word.dep == "neg" or (word.dep == "det" and word.closed == "no")


def _follows_or(word: Word) -> bool:
    token = (word.prepositions or [word])[0].token
    conjunctions = (other.lower_ for other in token.head.rights if other.dep_ == "cc")
    return token.dep_ == "conj" and "or" in conjunctions
