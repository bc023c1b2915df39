"""The one reader of records, whatever the file's format."""

import re
from collections.abc import Iterator
from io import BufferedReader
from itertools import chain, islice
from pathlib import Path

from ..errors import InputError
from .columns import Columns, Record
from .json_records import document_records, line_records
from .tables import table_records
from .text import CHUNK, TOO_LONG, bounded_lines, decode, open_bytes, reading, require_unicode

# A list of objects, an object that goes on below its first line, or one around a list of objects.
_DOCUMENT = re.compile(
    r"""\s*+ (?: \[ \s*+ (?: [{\]] | \Z )
               | \{ (?: .*[,\[{] )? [ \t\r]*+ \n (?! \{.*\} \s*$ )
               | \{ (?: (?!"(?i:question)") . )*? "\s*:\s*\[\s*\{ .*+ \s*+ \Z )""",
    re.VERBOSE | re.MULTILINE,
)
_LIST = re.compile(r"\s*\[\s*\{(?!.*\]\s*\n\{)")
_OBJECT_LINE = re.compile(r"\A\s*\{|^\{.*\}\s*$", re.MULTILINE)
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


def read_records(
    path: str | Path, columns: Columns, *, encoding: str | None = None
) -> Iterator[Record]:
    """Stream the records of JSONL, JSON, CSV, TSV or Parquet, gzipped or not. `-` is stdin.

        wanted = Columns({"question": ["question"], "passage": ["passage", "context"]})
        for record in read_records("pairs.csv", wanted):
            print(record.place, record.error or record.values["passage"])

    A bad row is a record with an `error`, and the rows after it still come. A file that cannot be
    read raises `InputError`: at the call if it is missing or a table lacks a required column, and
    after the records before the damage if it is damaged. Blank rows are skipped.

    A table's cells are always text; JSON and Parquet keep their types. SQuAD's nested JSON gives
    a record for each question, with its `context` and `title`. A table's header is the first line
    that has the required columns, or any optional one if none is required.
    """
    return _started(_records(path, columns, encoding))


def read_lines(path: str | Path, column: str, *, encoding: str | None = None) -> Iterator[Record]:
    """A record for each line that is not blank, with the line's text, less its end, in `column`."""

    def records() -> Iterator[Record]:
        with reading(path), open_bytes(path) as file:
            for number, line in bounded_lines(decode(file, encoding)):
                try:
                    if line is None:
                        raise InputError(f"it is {TOO_LONG}")
                    if require_unicode(line, "it").strip():
                        yield Record(number, values={column: line.rstrip("\r\n")})
                except InputError as error:
                    yield Record(number, error=str(error))

    return _started(records())


def _started(records: Iterator[Record]) -> Iterator[Record]:
    """Read the first record now, so that a wrong file fails before any slow work."""
    return chain(list(islice(records, 1)), records)


def _records(path: str | Path, columns: Columns, encoding: str | None) -> Iterator[Record]:
    suffix = Path(str(path).lower().removesuffix(".gz")).suffix
    with reading(path), open_bytes(path) as file:
        if suffix in _WORKBOOKS:
            raise InputError("it is a workbook: save the sheet as CSV")
        if suffix == ".parquet" or file.peek().startswith(b"PAR1\x15"):
            from .parquet import parquet_records  # pyarrow is slow to import

            yield from parquet_records(file, columns)
        else:
            yield from _text_records(file, suffix, columns, encoding)


def _text_records(
    file: BufferedReader, suffix: str, columns: Columns, encoding: str | None
) -> Iterator[Record]:
    text = decode(file, encoding)
    head = file.peek()[:CHUNK].decode(text.encoding, "replace")
    by_lines = suffix in (".jsonl", ".ndjson") and not _LIST.match(head)
    is_document = not by_lines and _DOCUMENT.match(head)
    is_json = by_lines or is_document or suffix == ".json" or _OBJECT_LINE.search(head)
    if suffix in (".csv", ".tsv") or not is_json:
        yield from table_records(text, columns)
        return
    if not encoding and not text.encoding.lower().startswith("utf"):
        # JSON is Unicode, so a stray byte spoils its own row, not the accents of all the others.
        text.reconfigure(encoding="utf-8", errors=text.errors)
    yield from (document_records if is_document else line_records)(text, columns)
