"""The rule-based selector that the paper compares with: it picks words by dependency label.

The paper does not list the labels. These are the predicate, its arguments and their modifiers.
"""

from collections.abc import Sequence

from .tree import ROOT, Word

_LABELS = {ROOT} | set(
    """nsubj nsubjpass csubj dobj pobj attr oprd acomp xcomp ccomp advcl acl relcl conj appos
    compound nmod amod nummod npadvmod poss neg""".split()
)


def select_by_rule(words: Sequence[Word]) -> set[Word]:
    return {word for word in words if word.dep in _LABELS or word.prepositions}
