"""Options and output handling that the commands share."""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any

from ..checkpoints import BUNDLED_CHECKPOINT
from ..errors import InputError


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default=BUNDLED_CHECKPOINT, help="a folder or a Hub id")
    parser.add_argument("--num-beams", type=int, default=1, metavar="N", help="1 is greedy")
    parser.add_argument("--tagging-only", action="store_true", help="skip the corrector")


def decoding_options(args: argparse.Namespace) -> dict[str, Any]:
    return {"num_beams": args.num_beams, "tagging_only": args.tagging_only}


def add_output_arguments(parser: argparse.ArgumentParser, *, required: bool = False) -> None:
    parser.add_argument("-o", "--output", type=Path, required=required, metavar="OUT")
    parser.add_argument("--overwrite", action="store_true", help="replace OUT if it exists")


def check_output(args: argparse.Namespace, inputs: Iterable[str]) -> None:
    output = args.output
    if output and not output.parent.is_dir():
        raise InputError(f"cannot write {output}: there is no folder {output.parent}")
    if output and output.is_file():
        if any(Path(path).exists() and output.samefile(path) for path in inputs):
            raise InputError(f"{output} is also an input: choose another output")
        if output.stat().st_size and not args.overwrite:
            raise InputError(f"{output} exists: choose another output, or pass --overwrite")


@contextmanager
def open_output(path: Path | None) -> Iterator[IO[str]]:
    """UTF-8 whatever the locale. Escaping keeps a lone surrogate in an id valid JSON."""
    if path:
        with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
            yield file
    else:
        if isinstance(sys.stdout, TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        yield sys.stdout


def json_line(record: dict[str, Any]) -> str:
    # Some readers take these three for line ends.
    line = json.dumps(record, ensure_ascii=False)
    return line.translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)})
