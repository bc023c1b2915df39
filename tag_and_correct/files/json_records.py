"""Records from JSON: one on each line, or a document that is read a record at a time."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from ..errors import InputError
from .columns import Columns, Record, as_record, column_key
from .text import CHUNK, MAX_RECORD_CHARACTERS, TOO_LONG, bounded_lines, require_unicode

_DECODER = json.JSONDecoder()
_NOT_SPACE = re.compile(r"\S")


def parse_json(text: str) -> Any:
    require_unicode(text, "it")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON at character {error.pos + 1}: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise InputError(_unusable(error)) from None


def parse_record(line: str) -> dict[str, Any]:
    """One JSON object, with its keys trimmed and in lower case."""
    return as_record(parse_json(line))


def line_records(file: IO[str], columns: Columns) -> Iterator[Record]:
    for number, line in bounded_lines(file):
        if line is None:
            yield Record(number, error=f"it is {TOO_LONG}")
        # Files that were joined end to end keep their byte-order marks.
        elif (line := line.removeprefix("\ufeff")).strip():
            yield columns.record(number, "line", partial(parse_json, line))


def document_records(file: IO[str], columns: Columns) -> Iterator[Record]:
    """A list of records, an object with such a list, SQuAD's articles, or one record."""
    items = (question for item in _items(_Cursor(file), columns) for question in _questions(item))
    for number, item in enumerate(items, 1):
        yield columns.record(number, "record", partial(_checked, item))


def _items(cursor: "_Cursor", columns: Columns) -> Iterator[Any]:
    while cursor.peek():
        if cursor.peek() == "[":
            yield from (cursor.value() for _ in cursor.members("[", "]"))
            continue
        own: dict[str, Any] = {}
        is_wrapper = False
        for _ in cursor.members("{", "}"):
            key = column_key(str(cursor.value()))
            cursor.take(":")
            # An object that has wanted columns is a record, though a wrapper may have a name too.
            if cursor.at_list_of_objects() and not columns.find({*own, key} - {"id", "title"}):
                is_wrapper = True
                yield from (cursor.value() for _ in cursor.members("[", "]"))
            else:
                own[key] = cursor.value()
        if not is_wrapper or columns.required.keys() & columns.find(own):
            yield own


def _questions(item: Any) -> list[Any]:
    """SQuAD nests its questions in paragraphs. Anything else stands for itself."""
    try:
        article = as_record(item)
        title = {"title": article.get("title")}
        return [
            as_record(entry) | title | {key: paragraph[key] for key in paragraph.keys() - {"qas"}}
            for paragraph in map(as_record, article.get("paragraphs", [article]))
            for entry in paragraph["qas"]
        ]
    except (InputError, KeyError, TypeError):
        return [item]


def _checked(item: Any) -> Any:
    for value in item.values() if isinstance(item, dict) else ():
        if isinstance(value, str):
            require_unicode(value, "it")
    return item


def _unusable(error: Exception) -> str:
    causes = {RecursionError: "it is nested too deeply", MemoryError: "it does not fit in memory"}
    return f"not usable JSON: {causes.get(type(error), error)}"


class _Cursor:
    """Steps through a document's outer lists and objects. The `json` module reads their values."""

    def __init__(self, file: IO[str]) -> None:
        self._file = file
        self._text = ""
        self._at = 0
        self._lines_dropped = 0

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read_more():
                return ""
        self._at = found.start()
        return found.group()

    def take(self, expected: str) -> None:
        if self.peek() != expected:
            raise self._error(f"not valid JSON: expected {expected!r}", self._at)
        self._at += 1

    def at_list_of_objects(self) -> bool:
        self.peek()
        if len(self._text) - self._at < CHUNK:
            self._read_more()
        return bool(re.compile(r"\[\s*\{").match(self._text, self._at))

    def members(self, opening: str, closing: str) -> Iterator[None]:
        """Stop before each member of a list or an object, for the caller to read it."""
        self.take(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self.take(",")
        self.take(closing)

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if not self._read_more():
                    raise self._error(f"not valid JSON: {error.msg}", error.pos) from None
            except (ValueError, RecursionError, MemoryError) as error:
                raise self._error(_unusable(error), self._at) from None
            else:
                # A number near the end of what was read may go on.
                if len(self._text) - end > len("e-") or not self._read_more():
                    self._at = end
                    return value

    def _read_more(self) -> bool:
        held = len(self._text) - self._at
        if held > MAX_RECORD_CHARACTERS:
            raise self._error(f"a record is not valid JSON, or is {TOO_LONG}", self._at)
        if more := self._file.read(max(CHUNK, held)):
            self._lines_dropped += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _error(self, cause: str, position: int) -> InputError:
        line = self._lines_dropped + self._text.count("\n", 0, position) + 1
        return InputError(f"line {line}: {cause}")
