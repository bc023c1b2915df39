"""Answer one question, or each line of a JSONL file."""

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import tee
from typing import Any

from tqdm.auto import tqdm

from ..assertions import Assertion
from ..errors import InputError
from ..extractor import Extractor
from ..files import numbered_lines, parse_record, read_text
from ..render import as_text, printable
from . import common


@dataclass
class _Request:
    id: Any
    question: str = ""
    passages: list[str] = field(default_factory=list)
    error: str | None = None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "file",
        nargs="?",
        help="JSONL with question, passage (or context) and optional id; - is stdin",
    )
    source.add_argument("-p", "--passage", metavar="TEXT")
    source.add_argument("--passage-file", nargs="+", metavar="FILE", help="UTF-8 text files")
    parser.add_argument("-q", "--question")
    parser.add_argument(
        "--format", choices=["text", "jsonl"], help="default: text for -q, jsonl for a file"
    )
    parser.add_argument("--top-k", type=int, default=1, metavar="N", help="the most facts to give")
    parser.add_argument("--threshold", type=float, metavar="P", help="0 always answers")
    common.add_output_arguments(parser)
    common.add_model_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if (args.file is None) == (args.question is None):
        raise InputError("give either a file, or -q with -p or --passage-file")
    common.check_output(args, [args.file] if args.file else args.passage_file or [])
    if args.file is None:
        passage = [read_text(p) for p in args.passage_file] if args.passage_file else args.passage
        extractor = Extractor.from_pretrained(args.model)
        _answer(args, extractor, [_Request("1", *extractor.check((args.question, passage)))])
    else:
        lines = numbered_lines(args.file)
        extractor = Extractor.from_pretrained(args.model)
        _answer(args, extractor, (_request(*line, extractor) for line in lines))


def _request(number: int, line: str, extractor: Extractor) -> _Request:
    request = _Request(str(number))
    try:
        record = parse_record(line)
        request.id = record.get("id", request.id)
        request.question, request.passages = extractor.check(record)
    except InputError as error:
        request.error = f"line {number}: {error}"
    return request


def _answer(args: argparse.Namespace, extractor: Extractor, requests: Iterable[_Request]) -> None:
    requests, ahead = tee(requests)
    results: Iterator[list[Assertion]] = extractor.stream(
        ((request.question, request.passages) for request in ahead if not request.error),
        top_k=args.top_k,
        threshold=args.threshold,
        **common.decoding_options(args),
    )
    style = args.format or ("jsonl" if args.file else "text")
    quiet = None if args.file and args.output else True
    failed, first_error = 0, None
    with common.open_output(args.output) as output:
        for request in tqdm(requests, unit=" rows", disable=quiet):
            facts = [] if request.error else next(results)
            text = _jsonl(request, facts) if style == "jsonl" else _text(request, facts, args)
            print(text, file=output, flush=True)
            failed += bool(request.error)
            first_error = first_error or request.error
    if failed:
        raise InputError(f"{failed} of the rows could not be used; the first is {first_error}")


def _jsonl(request: _Request, facts: list[Assertion]) -> str:
    if request.error:
        return common.json_line({"id": request.id, "error": request.error})
    assertions = [fact.to_dict() for fact in facts]
    return common.json_line(
        {"id": request.id, "question": request.question, "assertions": assertions}
    )


def _text(request: _Request, facts: list[Assertion], args: argparse.Namespace) -> str:
    if request.error:
        return printable(request.error) + "\n"
    text = as_text(facts, args.passage_file or ())
    return f"{printable(request.question)}\n{text}\n" if args.file else text
