"""A query's keywords, found from its grammar alone (Jwalapuram and Mamidi, 2017)."""

from .component import MAX_QUERY_CHARACTERS, QueryKeywords
from .equation import Operand, QueryEquation, Term
from .loading import load_pipeline
from .selector import KeywordSelector

__all__ = [
    "MAX_QUERY_CHARACTERS",
    "KeywordSelector",
    "Operand",
    "QueryEquation",
    "QueryKeywords",
    "Term",
    "load_pipeline",
]
