"""How `derive` and `evaluate` are told to read their files."""

import argparse
from typing import Any

from . import common

_COLUMNS = ("question", "passage", "tuple", "answer", "label", "id")


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    for column in _COLUMNS:
        parser.add_argument(f"--{column}-column", metavar="NAME", help=f"where the {column} is")
    parser.add_argument("--encoding", type=common.encoding, help="the files' encoding")


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    named = {column: name for column in _COLUMNS if (name := getattr(args, f"{column}_column"))}
    return {"columns": named, "encoding": args.encoding}
