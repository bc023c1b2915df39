"""The words of a question that say what it is about."""

import regex

FUNCTION_WORDS = frozenset(
    """a an the this that these those some any each its his her their our your my it he she they
    them him we you i one be am is are was were been being do does did done has have had having
    can could will would shall should may might must of in on at to for from by with as into
    onto about than and or but if so also there s t what which who whom whose when where why how
    many much someone something somewhere kind type sort name""".split()
)
_ENDING = regex.compile(r"(?<=...)(?:ations?|ions?|ings?|ers?|ors?|ie[sd]|e[sd]|ly|[esy])$")


def stem(word: str) -> str:
    """A rough stem, enough to match `invented` with `inventor`."""
    return _ENDING.sub("", word.lower())


def content_stems(text: str) -> set[str]:
    words = regex.findall(r"\w+", text.lower())
    return {stem(word) for word in words if word not in FUNCTION_WORDS}
