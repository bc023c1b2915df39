"""Reading users' files, with errors that name the file and the line."""

from .columns import Columns, Record, as_record, text_field
from .json_records import parse_json, parse_record
from .records import read_lines, read_records
from .text import STDIN, content_hash, numbered_lines, open_text, read_text, require_unicode

__all__ = [
    "STDIN",
    "Columns",
    "Record",
    "as_record",
    "content_hash",
    "numbered_lines",
    "open_text",
    "parse_json",
    "parse_record",
    "read_lines",
    "read_records",
    "read_text",
    "require_unicode",
    "text_field",
]
