"""Text and Markdown files as passages, with results that point into the file."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from .assertions import Assertion, Phrase
from .errors import InputError
from .extractor import MAX_PASSAGE_CHARACTERS
from .files import read_text

_MARKDOWN = (".md", ".markdown", ".mdx")
# Markdown parsers give no offsets inside a paragraph. The bounds keep the time linear.
_MARKUP = re.compile(
    r"""
      (?<!`) (?P<ticks> `{1,2} ) (?P<code> [^`]{1,300}+ ) (?P=ticks) (?!`)
    | !? \[ (?P<link> [^\[\]]{0,300}+ ) \] \( (?: [^()\n] | \( [^()\n]{0,99}+ \) ){0,500}+ \)
    | (?<![\w*\\]) (?P<marks> \*{1,3}+ | _{1,3}+ | ~~ ) (?=\S)
      (?P<stressed> (?: (?! \n\s*\n | \s (?P=marks) \w ) [\s\S] ){1,300}? )
      (?<=[^\s*]) (?P=marks) (?![\w*])
    """,
    re.VERBOSE,
)
_QUOTE_MARKS = re.compile(r"^ {0,3}>[> ]*", re.MULTILINE)


@dataclass(frozen=True)
class Document:
    name: str
    text: str

    @classmethod
    def read(cls, path: str, encoding: str | None = None) -> "Document":
        text = read_text(path, limit=MAX_PASSAGE_CHARACTERS, encoding=encoding)
        if not text.strip():
            raise InputError(f"{path} is empty")
        return cls(path, text)

    @cached_property
    def prose(self) -> str:
        """What the model reads: spaces stand for Markdown's inline marks, so that offsets hold."""
        if Path(self.name.lower().removesuffix(".gz")).suffix not in _MARKDOWN:
            return self.text
        unquoted = _QUOTE_MARKS.sub(lambda marks: " " * len(marks.group()), self.text)
        prose = _MARKUP.sub(_blank, unquoted)
        return prose if prose.strip() else self.text

    def as_written(self, fact: Assertion) -> Assertion:
        """A fact that was found in `prose`, with each span's text as the file has it."""
        return replace(
            fact,
            subject=self._restore(fact.subject),
            predicate=self._restore(fact.predicate),
            arguments=tuple(map(self._restore, fact.arguments)),
            answer=fact.answer and self._restore(fact.answer),
            evidence=self._restore(fact.evidence),
        )

    def _restore(self, phrase: Phrase) -> Phrase:
        text = phrase.text
        for start, end in phrase.spans:
            text = text.replace(self.prose[start:end], self.text[start:end], 1)
        return Phrase(text, phrase.spans, phrase.refers_to and self._restore(phrase.refers_to))


def _blank(markup: re.Match[str]) -> str:
    kind = str(markup.lastgroup)
    kept = markup[kind] if kind == "code" else _MARKUP.sub(_blank, markup[kind])
    return (" " * (markup.start(kind) - markup.start()) + kept).ljust(len(markup.group()))
