"""The spaCy component `query_keywords`."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Self

from spacy.language import Language
from spacy.tokens import Doc, Token

from ..errors import InputError
from .equation import QueryEquation
from .linking import link_keywords
from .selector import THRESHOLD, KeywordSelector
from .tree import read_tree

BUNDLED = Path(__file__).parent.parent / "bundled"
MAX_QUERY_CHARACTERS = 2000


class QueryKeywords:
    """Sets `token._.is_keyword` and `token._.keyword_probability` on a parsed query."""

    @cached_property
    def selector(self) -> KeywordSelector:
        """The bundled CRF, unless another has been assigned or loaded."""
        return KeywordSelector.load(BUNDLED / "keywords")

    def __call__(self, doc: Doc) -> Doc:
        check_length(doc[-1].idx + len(doc[-1]) if doc else 0)
        found = self.selector.probabilities(read_tree(doc))
        probabilities = {word.token.i: probability for word, probability in found.items()}
        for token in doc:
            extensions = token._
            extensions.keyword_probability = probability = probabilities.get(token.i, 0.0)
            extensions.is_keyword = probability >= THRESHOLD
        return doc

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.selector.save(path)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self.selector = KeywordSelector.load(path)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.selector.to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self.selector = KeywordSelector.from_bytes(data)
        return self


@Language.factory(
    "query_keywords",
    requires=["token.dep", "token.head", "token.tag"],
    assigns=["token._.is_keyword", "token._.keyword_probability", "doc._.query_equation"],
)
def make_query_keywords(nlp: Language, name: str) -> QueryKeywords:
    if nlp.lang != "en":
        raise InputError(f"query_keywords needs an English pipeline, and this is {nlp.lang!r}")
    return QueryKeywords()


def check_length(characters: int) -> None:
    if characters > MAX_QUERY_CHARACTERS:
        raise InputError(
            f"the query has {characters:,} characters; the limit is {MAX_QUERY_CHARACTERS:,}"
        )


def _query_equation(doc: Doc) -> QueryEquation:
    words = read_tree(doc)
    return link_keywords(words, {word for word in words if word.token._.is_keyword})


Token.set_extension("is_keyword", default=False, force=True)
Token.set_extension("keyword_probability", default=0.0, force=True)
# A getter costs nothing until it is read, and follows a user's changes to `is_keyword`.
Doc.set_extension("query_equation", getter=_query_equation, force=True)
