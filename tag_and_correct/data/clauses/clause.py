"""A clause, before it is decided how much of each phrase to keep."""

from dataclasses import dataclass, field

from spacy.tokens import Token

Piece = Token | str
"""A word of the sentence, or a glue word that is added."""

# How often each kind of clause makes a sound tuple, as a rank between 0 and 1.
_CONFIDENCE = {
    "finite": 1.0,
    "relative": 0.95,
    "participle": 0.9,
    "location": 0.9,
    "apposition": 0.85,
    "opinion": 0.55,
    "title": 0.55,
    "place": 0.4,
    "possessive": 0.2,
    "gerund": 0.0,
}


@dataclass(frozen=True)
class Argument:
    head: Token
    required: bool
    """Whether the clause is incomplete or untrue without it."""
    glue: str = ""


@dataclass
class Clause:
    kind: str
    subject: Token
    predicate: list[Piece]
    arguments: list[Argument]
    cut: set[int] = field(default_factory=set)
    """Tokens that are not part of their parent's phrase in this clause."""
    antecedents: dict[int, Token] = field(default_factory=dict)
    """What each relative pronoun stands for."""

    @property
    def confidence(self) -> float:
        return _CONFIDENCE[self.kind]


def children(token: Token, *labels: str) -> list[Token]:
    return [child for child in token.children if child.dep_ in labels]


def first_conjunct(token: Token) -> Token:
    while token.dep_ == "conj":
        token = token.head
    return token


def set_off(token: Token) -> bool:
    """Whether a comma, dash or bracket parts this phrase from the words before it."""
    start = token.left_edge.i
    marks = {",", "(", "[", "—", "–", "--", ":", ";"}
    return any(word.text in marks for word in token.doc[max(start - 1, 0) : start + 1])


def be(subject: Token, past: bool) -> str:
    """The form of *be* that agrees with the subject."""
    plural = (
        subject.tag_ in ("NNS", "NNPS")
        or subject.lower_ in ("they", "we", "you", "these", "those", "both", "many", "several")
        or any(word.lower_ == "and" for word in children(subject, "cc"))
    )
    title = subject.ent_type_ == "WORK_OF_ART"
    verbs = [subject.head, *children(subject.head, "aux", "auxpass")]
    agrees = subject.dep_.startswith("nsubj") and any(
        verb.tag_ == "VBZ" or verb.lower_ == "was" for verb in verbs
    )
    return (("is", "are"), ("was", "were"))[past][plural and not (title or agrees)]
