"""Open information extraction by rules on a spaCy English dependency parse."""

from .clause import Clause, Piece
from .finder import find_clauses
from .phrases import Wording, word_clause

__all__ = ["Clause", "Piece", "Wording", "find_clauses", "word_clause"]
