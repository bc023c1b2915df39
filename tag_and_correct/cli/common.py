"""Options and output handling that the commands share."""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import IO, Any

from ..checkpoints import BUNDLED_CHECKPOINT
from ..errors import InputError
from ..files import STDIN

CORPUS_COLUMNS = ("question", "passage", "tuple", "answer", "label", "id")


def add_model_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default=BUNDLED_CHECKPOINT, help="a folder or a Hub id")


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_argument(parser)
    parser.add_argument("--num-beams", type=int, default=1, metavar="N", help="1 is greedy")
    parser.add_argument("--tagging-only", action="store_true", help="skip the corrector")


def decoding_options(args: argparse.Namespace) -> dict[str, Any]:
    return {"num_beams": args.num_beams, "tagging_only": args.tagging_only}


def add_reading_arguments(parser: argparse.ArgumentParser, columns: Iterable[str] = ()) -> None:
    for column in columns:
        parser.add_argument(f"--{column}-column", metavar="NAME", help=f"where the {column} is")
    parser.add_argument(
        "--encoding", type=_encoding, help="for input not in UTF-8, UTF-16 or Windows-1252"
    )


def corpus_options(args: argparse.Namespace) -> dict[str, Any]:
    named = {own: name for own in CORPUS_COLUMNS if (name := getattr(args, f"{own}_column"))}
    return {"columns": named, "encoding": args.encoding}


def _encoding(name: str) -> str:
    """An option's type: a name that Python can decode text with."""
    try:
        TextIOWrapper(BytesIO(), name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"unknown encoding {name!r}") from None
    return name


def add_output_arguments(
    parser: argparse.ArgumentParser, *, required: bool = False, resumable: bool = False
) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=required, metavar="OUT", help="the file to write"
    )
    if_it_exists = parser.add_mutually_exclusive_group()
    if_it_exists.add_argument("--overwrite", action="store_true", help="replace OUT if it exists")
    if resumable:
        if_it_exists.add_argument("--resume", action="store_true", help="finish an unfinished OUT")


def check_output(args: argparse.Namespace, inputs: Iterable[str]) -> None:
    output = args.output
    if output and not output.parent.is_dir():
        raise InputError(f"cannot write {output}: there is no folder {output.parent}")
    if output and output.is_file():
        if any(_is_same_file(output, path) for path in inputs):
            raise InputError(f"{output} is also an input: choose another output")
        resume = getattr(args, "resume", None)
        if output.stat().st_size and not (args.overwrite or resume):
            options = "--overwrite" if resume is None else "--overwrite or --resume"
            raise InputError(f"{output} exists: choose another output, or pass {options}")


def _is_same_file(output: Path, source: str) -> bool:
    if source == STDIN:
        return os.path.samestat(output.stat(), os.fstat(0))
    return Path(source).exists() and output.samefile(source)


@contextmanager
def open_output(
    path: Path | None, *, encoding: str = "utf-8", append: bool = False
) -> Iterator[IO[str]]:
    """UTF-8 whatever the locale. Escaping keeps a lone surrogate in an id valid JSON."""
    options: dict[str, Any] = {"errors": "backslashreplace", "newline": ""}
    if path:
        with path.open("a" if append else "w", encoding=encoding, **options) as file:
            yield file
    else:
        if isinstance(sys.stdout, TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", **options)
        yield sys.stdout
