"""The words of a question that say what it is about."""

from collections.abc import Sequence

import regex

from ..model.question import QuestionWord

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


def asked_stems(words: Sequence[QuestionWord]) -> set[str]:
    """What the question's keywords are matched with the passage by."""
    return content_stems(" ".join(word.text for word in words if word.is_keyword))


def keyword_form(words: Sequence[QuestionWord]) -> tuple[QuestionWord, ...]:
    """The question as bare keywords. Empty where nobody would type so few or so many."""
    keywords = tuple(word for word in words if word.is_keyword)
    return keywords if 2 <= len(keywords) <= 6 else ()
