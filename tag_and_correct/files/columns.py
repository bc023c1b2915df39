"""A record of a file, and finding the wanted columns in it however they are spelled."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import InputError


@dataclass(frozen=True)
class Record:
    """One row of a file: its values, or why it has none."""

    number: int
    """From 1: the line that it starts on, or its position in a JSON document or a Parquet file."""
    unit: str = "line"
    values: dict[str, Any] = field(default_factory=dict)
    """Each wanted column under its own name, and all columns as `column_key` spells them."""
    error: str | None = None

    @property
    def place(self) -> str:
        """For messages, as in `line 8`."""
        return f"{self.unit} {self.number}"


@dataclass(frozen=True)
class Columns:
    """The wanted columns. Each has the names that it may go by in a file, the preferred first."""

    required: Mapping[str, Sequence[str]] = field(default_factory=dict)
    optional: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def find(self, keys: Collection[str]) -> dict[str, str]:
        """For each wanted column that is among `keys`, the key that it has."""
        return {
            column: key
            for column, names in {**self.required, **self.optional}.items()
            for key in map(column_key, reversed(names))
            if key in keys
        }

    def missing(self, keys: Collection[str]) -> str | None:
        """A message, if a required column is not among `keys`."""
        found = self.find(keys)
        absent = [names for column, names in self.required.items() if column not in found]
        return _no_column(absent[0], keys) if absent else None

    def record(self, number: int, unit: str, parse: Callable[[], Any]) -> Record:
        """The record of the object that `parse` returns, or of the error that it raises."""
        try:
            values = as_record(parse())
        except InputError as error:
            return Record(number, unit, error=str(error))
        wanted = {column: values[key] for column, key in self.find(values).items()}
        return Record(number, unit, values | wanted, self.missing(values))


def column_key(name: str) -> str:
    """` Answer Start ` and `answer-start` are both `answer_start`."""
    return re.sub(r"[\s-]+", "_", name.replace("\ufeff", "").strip().lower())


def as_record(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError("expected a JSON object")
    return {column_key(key): item for key, item in value.items()}


def text_field(record: Mapping[str, Any], *names: str) -> str:
    """The text under the first of `names` that the record has."""
    for name in names:
        if name in record:
            if not isinstance(record[name], str):
                raise InputError(f"the {name} is not text")
            return record[name]
    raise InputError(_no_column(names, record))


def _no_column(names: Sequence[str], found: Collection[str]) -> str:
    listed = str([key for key in found if key])
    return f"no {' or '.join(names)} among the columns {listed[:500]}{'...' * (len(listed) > 500)}"
