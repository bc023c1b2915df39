"""What goes wrong in a file of rows is reported at the end, when the good rows are written."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from ..errors import InputError

T = TypeVar("T")


@dataclass
class Faults:
    rows: int = 0
    failed: int = 0
    first_error: str | None = None
    damage: InputError | None = None

    def up_to_damage(self, rows: Iterable[T]) -> Iterator[T]:
        """The rows before the point at which their file can no longer be read."""
        try:
            yield from rows
        except InputError as error:
            self.damage = error

    def count(self, error: str | None) -> None:
        """Note a row, with its error if it has one."""
        self.rows += 1
        self.failed += bool(error)
        self.first_error = self.first_error or error

    def report(self) -> None:
        if self.damage:
            raise self.damage
        if self.failed:
            count = f"{self.failed} of {self.rows} rows could not be used"
            raise InputError(f"{count}; the first is {self.first_error}")
