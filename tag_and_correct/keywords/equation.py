"""The query equation of the paper's section IV.B: how a query's keywords bear on each other."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Operand:
    """A keyword with the keywords that modify it, such as `for_NLP` or `longest_river`."""

    text: str
    tokens: tuple[int, ...]
    """The keywords' indices in the `Doc`. Operands with the same tokens are the same thing."""
    markers: tuple[str, ...] = ()
    """What ties it to its predicate: `or`, `not` and prepositions."""

    def __str__(self) -> str:
        return "_".join([*self.markers, *self.text.split()])


@dataclass(frozen=True)
class Term:
    predicate: Operand
    arguments: tuple[Operand, ...] = ()

    def __str__(self) -> str:
        arguments = ", ".join(map(str, self.arguments))
        return f"{self.predicate}({arguments})" if arguments else str(self.predicate)


class QueryEquation(str):
    """A string such as `posted(assignments, for_NLP)`, with its structure in `terms`."""

    terms: tuple[Term, ...]

    def __new__(cls, terms: Iterable[Term] = ()) -> Self:
        terms = tuple(terms)
        equation = super().__new__(cls, " & ".join(map(str, terms)))
        equation.terms = terms
        return equation

    def __getnewargs__(self) -> tuple[Any, ...]:
        return (self.terms,)
