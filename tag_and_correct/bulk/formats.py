"""How an answered job is written in each output format, and recognised there again."""

import csv
import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

from ..render import as_text, json_line, page, printable, spreadsheet
from .jobs import Job


@dataclass(frozen=True)
class Format(ABC):
    sources: Sequence[str] = ()
    """The passages' files, if they came from files."""
    many: bool = False
    """Whether the rows come from a file, and so need to be told apart."""
    colour: bool = False

    encoding = "utf-8"
    start = ""
    end = ""

    @abstractmethod
    def row(self, job: Job) -> str: ...


class Resumable(Format):
    @abstractmethod
    def key(self, job: Job) -> object:
        """What the output shows of a job before it is answered."""

    @abstractmethod
    def finished(self, file: IO[bytes]) -> Iterator[tuple[object, int]]:
        """The key of each row that is certainly whole, and the position of its end.

        Raises `ValueError` for a file that this format did not write.
        """


class Text(Format):
    def row(self, job: Job) -> str:
        if job.error:
            return f"{printable(job.error)}\n\n"
        text = as_text(job.facts, self.sources, self.colour)
        return f"{printable(job.question)}\n{text}\n\n" if self.many else f"{text}\n"


class Html(Format):
    start = page.REPORT_START
    end = page.REPORT_END

    def row(self, job: Job) -> str:
        body = page.error_html(job.error) if job.error else page.facts_html(job.facts, self.sources)
        return page.article(str(job.id) if self.many else "", job.question, body)


class JsonLines(Resumable):
    def row(self, job: Job) -> str:
        if job.error:
            return json_line({"id": job.id, "error": job.error}) + "\n"
        assertions = [
            fact.to_dict() | ({"file": self.sources[fact.passage]} if self.sources else {})
            for fact in job.facts
        ]
        return json_line({"id": job.id, "question": job.question, "assertions": assertions}) + "\n"

    def key(self, job: Job) -> object:
        return job.id, job.question

    def finished(self, file: IO[bytes]) -> Iterator[tuple[object, int]]:
        for line in file:
            if not _agree(line, b'{"id":'):
                raise ValueError
            if line.endswith(b"\n"):
                record = json.loads(line)
                if not record.keys() & {"assertions", "error"}:
                    raise ValueError
                yield (record["id"], record.get("question", "")), file.tell()


class Csv(Resumable):
    """A line for each fact, and one for a row that has none."""

    encoding = "utf-8-sig"  # without the mark, Excel takes the file for Windows-1252
    start = spreadsheet.csv_line(spreadsheet.COLUMNS)

    def row(self, job: Job) -> str:
        own = {"id": job.id, "question": job.question, "error": job.error}
        facts = [
            spreadsheet.fact_cells(fact)
            | {"rank": rank, "file": self.sources[fact.passage] if self.sources else None}
            for rank, fact in enumerate(job.facts, 1)
        ]
        lines = (map((own | fact).get, spreadsheet.COLUMNS) for fact in facts or [{}])
        return "".join(map(spreadsheet.csv_line, lines))

    def key(self, job: Job) -> object:
        return [spreadsheet.cell(job.id), spreadsheet.cell(job.question)]

    def finished(self, file: IO[bytes]) -> Iterator[tuple[object, int]]:
        if not _agree(file.readline().decode(self.encoding, "ignore"), self.start):
            raise ValueError
        csv.field_size_limit(2**31 - 1)
        key, position = None, file.tell()
        for cells in csv.reader(line.decode(errors="replace") for line in file):
            # Only the start of the next row shows that no fact of this one is missing.
            if len(cells) == len(spreadsheet.COLUMNS) and cells[2] in ("", "1"):
                if key:
                    yield key, position
                key = cells[:2]
            position = file.tell()


def _agree(line: Any, start: Any) -> bool:
    """Whether a line, which may be cut short, begins with `start` as far as it goes."""
    return start.startswith(line[: len(start)])


FORMATS: dict[str, type[Format]] = {"text": Text, "jsonl": JsonLines, "csv": Csv, "html": Html}
