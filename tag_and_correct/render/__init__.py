"""Results for people to read: in a terminal, on a page or in a spreadsheet."""

from .page import as_html
from .terminal import NO_ANSWER, as_text, printable

__all__ = ["NO_ANSWER", "as_html", "as_text", "printable"]
