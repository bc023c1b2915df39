"""Answer one question, or each row of a file."""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from tqdm import tqdm

from ..bulk import processes
from ..bulk.faults import Faults
from ..bulk.formats import FORMATS, Format, Resumable
from ..bulk.jobs import Job, answer
from ..bulk.resuming import skip_finished
from ..documents import Document
from ..errors import InputError
from ..extractor import Extractor
from ..files import STDIN, Columns, Record, read_records
from . import common

# The rows of a larger file are not counted for the progress bar, which would delay the start.
_COUNTED_BYTES = 100 << 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "file",
        nargs="?",
        help="JSONL, JSON, CSV, TSV or Parquet with question, passage (or context) and "
        "optional id; - is stdin",
    )
    source.add_argument("-p", "--passage", metavar="TEXT")
    source.add_argument("--passage-file", nargs="+", metavar="FILE", help="text or Markdown files")
    parser.add_argument("-q", "--question", help="what to ask of -p or --passage-file")
    parser.add_argument("--format", choices=FORMATS, help="default: text for -q, jsonl for a file")
    parser.add_argument("--top-k", type=int, default=1, metavar="N", help="the most facts to give")
    parser.add_argument("--threshold", type=float, metavar="P", help="0 always answers")
    common.add_reading_arguments(parser, ("question", "passage", "id"))
    parser.add_argument(
        "--color",
        choices=["auto", "always", "never"],
        default="auto",
        help="show the evidence in colour (default: on a terminal)",
    )
    common.add_output_arguments(parser, resumable=True)
    common.add_model_arguments(parser)


def run(args: argparse.Namespace) -> None:
    options = {"top_k": args.top_k, "threshold": args.threshold, **common.decoding_options(args)}
    if processes.is_helper():
        processes.help_with(partial(answer, Extractor.from_pretrained(args.model), **options))
        return
    # Whatever can be found wrong is found before the model is loaded or the output is touched.
    if (args.file is None) == (args.question is None):
        raise InputError("give either a file, or -q with -p or --passage-file")
    common.check_output(args, [args.file] if args.file else args.passage_file or [])
    documents = [Document.read(path, args.encoding) for path in args.passage_file or ()]
    records = () if args.file is None else _records(args)
    style = _format(args, args.passage_file or [])
    extractor = Extractor.from_pretrained(args.model)
    extractor.stream((), **options)  # checks the options
    if args.file is None:
        passage = [document.prose for document in documents] or args.passage
        jobs: Iterable[Job] = [Job("1", *extractor.check((args.question, passage)))]
    else:
        jobs = (Job.from_record(record, extractor) for record in records)
    with processes.shared(partial(answer, extractor, **options)) as answer_all:
        if documents:
            answer_all = partial(_answer_documents, answer_all, documents)
        _write(args, style, jobs, answer_all)


def _answer_documents(
    answer_all: processes.Answer, documents: list[Document], jobs: Iterable[Job]
) -> Iterator[Job]:
    for job in answer_all(jobs):
        yield replace(job, facts=[documents[fact.passage].as_written(fact) for fact in job.facts])


def _records(args: argparse.Namespace) -> Iterator[Record]:
    required = {
        "question": [args.question_column or "question"],
        "passage": [args.passage_column] if args.passage_column else ["passage", "context"],
    }
    if args.id_column:
        columns = Columns(required | {"id": [args.id_column]})
    else:
        columns = Columns(required, {"id": ["id"]})
    return read_records(args.file, columns, encoding=args.encoding)


def _format(args: argparse.Namespace, sources: list[str]) -> Format:
    name = args.format or ("jsonl" if args.file else "text")
    suffix = args.output.suffix[1:].lower() if args.output else ""
    if not args.format and suffix in FORMATS and suffix != name:
        print(f"Writing {name}. For {suffix}, pass --format {suffix}.", file=sys.stderr)
    on_terminal = not args.output and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    wanted = on_terminal and not os.environ.get("NO_COLOR")
    colour = wanted if args.color == "auto" else args.color == "always"
    style = FORMATS[name](sources, many=bool(args.file), colour=colour)
    if args.resume and not (args.output and isinstance(style, Resumable)):
        raise InputError("--resume needs -o, and --format jsonl or csv")
    return style


def _write(
    args: argparse.Namespace, style: Format, jobs: Iterable[Job], answer_all: processes.Answer
) -> None:
    faults, jobs = Faults(), iter(jobs)
    if args.resume and isinstance(style, Resumable) and args.output.is_file():
        for job in skip_finished(args.output, style, jobs):
            faults.count(job.error)
    with (
        common.open_output(args.output, encoding=style.encoding, append=args.resume) as output,
        _progress(args, faults.rows) as progress,
    ):
        if not faults.rows:
            output.write(style.start)
        for job in answer_all(faults.up_to_damage(jobs)):
            print(style.row(job), end="", file=output, flush=True)
            faults.count(job.error)
            progress.update()
        output.write(style.end)
    faults.report()


def _progress(args: argparse.Namespace, done: int) -> tqdm:
    """Results that go to the terminal show the progress themselves."""
    shown = args.file and sys.stderr.isatty() and (args.output or not sys.stdout.isatty())
    total = None
    if shown and args.file != STDIN:
        path = Path(args.file)
        if path.is_file() and path.stat().st_size < _COUNTED_BYTES:
            with suppress(InputError):
                total = sum(1 for _ in _records(args))
    # Rows finish in bursts, so only the mean rate says how long the rest will take.
    return tqdm(total=total, initial=done, unit=" rows", smoothing=0, disable=not shown)
