"""Putting back a negation or modal that a tuple skipped, which would flip or harden its claim."""

from collections.abc import Callable

Fields = list[list[int | str]]
"""Each field's words: indices into the passage's words, or added glue words."""

_NEGATIONS = frozenset("not never no neither nor cannot hardly scarcely rarely seldom".split())
_MODALS = frozenset("may might can could should would must shall will ca wo".split())
_AUXILIARIES = frozenset("be is are was were been being has have had do does did".split())
_ADVERBS = frozenset("also yet even ever always often still longer then well again now".split())
_BOUNDARIES = frozenset("but and or rather instead than that which who because if when".split())
_BEFORE_A_NOUN = frozenset("a the his her their its in of on by since until last next".split())
_REACH = 4


def restore_meaning(fields: Fields, word_at: Callable[[int], str]) -> Fields:
    """`word_at` gives a passage word in lower case, or nothing outside the passage."""
    copied = {word for field in fields for word in field if isinstance(word, int)}
    predicate = [word for word in fields[1] if isinstance(word, int)]
    restored: Fields = []
    for number, field in enumerate(fields):
        words: list[int | str] = []
        last = max((word for word in field if isinstance(word, int)), default=0)
        for word in field:
            if isinstance(word, int) and not (number > 1 and _turns(word, last, copied, word_at)):
                skipped = _skipped_before(word, number, predicate, copied, word_at)
                copied.update(skipped)
                if any(_is_finite(word_at(index)) for index in skipped):
                    # `is` + `isn't covered` would say it twice.
                    words = [own for own in words if own not in _AUXILIARIES]
                words += skipped
            words.append(word)
        restored.append(words)
    if predicate:
        argument = [word for field in fields[2:3] for word in field if isinstance(word, int)]
        restored[1] += _skipped_after(max(predicate), max(argument, default=0), copied, word_at)
    return restored


def _skipped_before(
    word: int, field: int, predicate: list[int], copied: set[int], word_at: Callable[[int], str]
) -> range:
    """The uncopied words just before `word`, from the first that governs it."""
    gap = word
    while word - gap < _REACH and gap - 1 not in copied and _is_in_phrase(word_at(gap - 1)):
        gap -= 1
    for start in range(gap, word):
        between = [word_at(index) for index in range(start + 1, word)]
        # After the predicate, even a content word may stand between: `causes no serious damage`.
        reaches = field > 0 and start - 1 in predicate or all(map(_is_light, between))
        if reaches and _governs(start, field, word_at):
            needs_auxiliary = field == 1 and start > gap and word_at(start - 1) in _AUXILIARIES
            return range(start - (needs_auxiliary and word not in predicate[1:]), word)
    return range(0)


def _skipped_after(
    last: int, argument_end: int, copied: set[int], word_at: Callable[[int], str]
) -> list[int]:
    """The `not` of `It is not, in law, a contract`."""
    after = last + 1
    if after in copied or word_at(after) not in ("not", "n't", "never"):
        return []
    turns = _turns(after, argument_end, copied, word_at)
    return [after] if _governs(after, 1, word_at) and not turns else []


def _turns(start: int, end: int, copied: set[int], word_at: Callable[[int], str]) -> bool:
    """Whether a skipped `but` leads from what is denied to what is so: `not a fish but a seal`."""
    skipped = (index for index in range(start, end) if index not in copied)
    return any(word_at(index) in ("but", "rather", "instead") for index in skipped)


def _governs(index: int, field: int, word_at: Callable[[int], str]) -> bool:
    word, before, after = word_at(index), word_at(index - 1), word_at(index + 1)
    if word in _MODALS:
        # `in May`, `5 May` and `his will` are nouns.
        noun = before in _BEFORE_A_NOUN or before.isdigit() and len(before) < 3 and word == "may"
        return field == 1 and not noun
    if field == 0:
        return word in ("no", "not", "neither")
    negation = word in _NEGATIONS or word.endswith("n't")
    return negation and after not in ("only", "just", "merely")


def _is_in_phrase(word: str) -> bool:
    return word[:1].isalpha() and word not in _BOUNDARIES


def _is_light(word: str) -> bool:
    helper = word in _AUXILIARIES | _MODALS | _NEGATIONS or word.endswith("n't")
    return helper or word in _ADVERBS or word.endswith("ly")


def _is_finite(word: str) -> bool:
    return word in _AUXILIARIES | _MODALS | {"cannot"} or word.endswith("n't")
