"""Telling the formats that have no header from tables with the same file ending."""

from pathlib import Path

from ...files import read_lines


def first_line(path: Path, suffixes: tuple[str, ...], encoding: str | None) -> str:
    """Empty for a file with another ending, and for a pipe, which can be read only once."""
    if not (path.name.lower().removesuffix(".gz").endswith(suffixes) and path.is_file()):
        return ""
    first = next(read_lines(path, "line", encoding=encoding), None)
    return first.values.get("line", "") if first else ""
