"""Results as text: for a terminal, a page, a spreadsheet or a program."""

from .json_lines import json_line
from .page import as_html
from .terminal import NO_ANSWER, as_text, printable

__all__ = ["NO_ANSWER", "as_html", "as_text", "json_line", "printable"]
