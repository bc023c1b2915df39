"""Tuples, lists and labels, however a record or a table's cell spells them."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import regex

from ..errors import InputError
from ..files import as_record, parse_json
from ..model.configuration import SPLIT_TOKEN

_SPLIT = re.compile(SPLIT_TOKEN, re.IGNORECASE)
_SEMICOLON = regex.compile(r"\([^()]*+\)(*SKIP)(*FAIL)|;")
_IN_BRACKETS = regex.compile(r"(\((?:[^()]++|(?1))*+\))")
_LITERAL = re.compile(r"""\[\s*\]$|(\[\s*[\[{]?|\{)\s*["'].*[\]}]$""", re.DOTALL)
_ARGUMENT_COLUMN = re.compile(r"(object|argument|arg)_?(\d*)")
_LABELS = {
    **dict.fromkeys(("1", "true", "yes", "y", "relevant"), True),
    **dict.fromkeys(("0", "false", "no", "n", "irrelevant"), False),
}


def is_blank(value: Any) -> bool:
    """A table has an empty cell where JSON has null, and pandas has NaN."""
    return value is None or value != value or isinstance(value, str) and not value.strip()


def text_of(value: Any) -> Any:
    """JSON and Parquet may hold a year or an id as a number."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value).removesuffix(".0")
    return value


def structured(value: Any) -> Any:
    """A list or an object that was written into a cell, as JSON or by pandas. Else the value."""
    if not (isinstance(value, str) and _LITERAL.match(value.strip())):
        return value
    try:
        return parse_json(value)
    except InputError:
        pass
    # Python would join the strings of NumPy's ['a' 'b'] into one.
    if not re.search(r"""["']\s+["']""", value):
        try:
            return ast.literal_eval(value.strip())
        except (ValueError, SyntaxError, RecursionError):
            pass
    raise InputError(f"a cell holds a list or an object that is not JSON: {value[:60]!r}")


def listed(value: Any) -> list[Any]:
    """A list, or a text with `<split>` or else semicolons between its items."""
    if is_blank(value):
        return []
    value = structured(text_of(value))
    if isinstance(value, str):
        return (_SPLIT if _SPLIT.search(value) else _SEMICOLON).split(value)
    if not isinstance(value, list | tuple):
        raise InputError(f"expected a list or a text, not {type(value).__name__}")
    return list(value)


def relevance(label: Any) -> bool | None:
    if is_blank(label):
        return None
    word = str(label).strip().lower()
    with suppress(ValueError):
        word = text_of(float(word.replace(",", ".")))
    if word not in _LABELS:
        raise InputError(f"the label {label!r} is not 1 or 0, true or false, yes or no")
    return _LABELS[word]


def has_tuple(record: Mapping[str, Any]) -> bool:
    return "tuple" in record or {"subject", "predicate"} <= record.keys()


def tuple_fields(record: Mapping[str, Any]) -> tuple[str, ...] | None:
    """The record's `tuple`, or its columns for the subject, the predicate and the arguments."""
    if not is_blank(record.get("tuple")):
        fields = _parts(structured(record["tuple"]))
    elif "predicate" in record:
        fields = _from_columns(record)
        if all(map(is_blank, fields)):
            return None
    else:
        return None
    if len(fields) < 2:
        raise InputError(
            f"a tuple has a subject and a predicate: write (a; b; c) or a {SPLIT_TOKEN} b"
        )
    fields = [*fields[:2], *(argument for argument in fields[2:] if not is_blank(argument))]
    texts = [None if is_blank(field) else text_of(field) for field in fields]
    if not all(isinstance(text, str) for text in texts):
        raise InputError("a field of the tuple is empty or is not text")
    return tuple(str(text).strip() for text in texts)


def _parts(fact: Any) -> list[Any]:
    if isinstance(fact, dict):
        return _from_columns(as_record(fact))
    if isinstance(fact, str) and _IN_BRACKETS.fullmatch(fact.strip()):
        fact = fact.strip()[1:-1]
    elif isinstance(fact, str) and fact.strip().startswith("(") and not _SPLIT.search(fact):
        raise InputError(f"the tuple's brackets do not pair up: part its fields with {SPLIT_TOKEN}")
    return listed(fact)


def _from_columns(record: Mapping[str, Any]) -> list[Any]:
    single = filter(None, map(_ARGUMENT_COLUMN.fullmatch, record))
    in_order = sorted(single, key=lambda name: (name[1] != "object", int(name[2] or 0)))
    arguments = [record[name[0]] for name in in_order] + listed(record.get("arguments"))
    return [record.get("subject"), record.get("predicate"), *arguments]
