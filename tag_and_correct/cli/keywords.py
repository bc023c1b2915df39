"""Find the keywords of a query or a file of queries, or train or score a keyword model."""

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

from ..bulk.faults import Faults
from ..errors import InputError
from ..files import Record, read_lines
from ..render import json_line, printable
from . import common

# spaCy is slow to import and every command loads this file, so `keywords` is imported late.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("query", nargs="?", metavar="QUERY")
    source.add_argument("--input", metavar="FILE", help="a query a line; - is stdin")
    source.add_argument("--train", metavar="FILE", help="learn from the columns query, keywords")
    source.add_argument("--score", metavar="FILE", help="score on the columns query, keywords")
    parser.add_argument("--format", choices=["text", "jsonl"], default="text")
    parser.add_argument("--parser", metavar="PIPELINE", help="an English spaCy pipeline")
    parser.add_argument("--model", metavar="FOLDER", help="a keyword model that --train wrote")
    parser.add_argument(
        "--template", type=int, choices=range(1, 9), help="train on the paper's features"
    )
    common.add_reading_arguments(parser)
    common.add_output_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if args.train is not None:
        _train(args)
        return
    if args.template:
        raise InputError("--template goes with --train: a trained model knows its own features")
    common.check_output(args, filter(None, [args.input, args.score]))
    if args.score is not None:
        _score(args)
    else:
        _find(args)


def _find(args: argparse.Namespace) -> None:
    from ..keywords import load_pipeline

    if args.input is None:
        records: Iterable[Record] = [Record(1, values={"query": _checked(args.query)})]
    else:
        records = read_lines(args.input, "query", encoding=args.encoding)
    nlp = load_pipeline(args.parser, args.model)
    faults = Faults()
    with common.open_output(args.output) as output:
        for result in _results(nlp, faults.up_to_damage(records)):
            line = json_line(result) if args.format == "jsonl" else _as_text(result, args)
            print(line, file=output)
            faults.count(result.get("error"))
    faults.report()


def _checked(query: str) -> str:
    from ..keywords.loading import check_query

    if not query.strip():
        raise InputError("the query is empty")
    return check_query(query)


def _results(nlp: Any, records: Iterable[Record]) -> Iterator[dict[str, Any]]:
    from ..keywords.report import as_record

    records = iter(records)
    while batch := [(record, _fault(record)) for record in islice(records, nlp.batch_size)]:
        docs = nlp.pipe(record.values["query"] for record, error in batch if not error)
        for record, error in batch:
            yield {"error": f"{record.place}: {error}"} if error else as_record(next(docs))


def _fault(record: Record) -> str | None:
    try:
        if not record.error:
            _checked(record.values["query"])
    except InputError as error:
        return str(error)
    return record.error


def _as_text(result: dict[str, Any], args: argparse.Namespace) -> str:
    if "error" in result:
        return printable(result["error"]) + "\n"
    lines = [f"keywords: {', '.join(result['keywords'])}", f"equation: {result['equation']}"]
    if args.input is not None:
        lines = [result["query"], *lines, ""]
    return "\n".join(map(printable, lines))


def _train(args: argparse.Namespace) -> None:
    from ..keywords import labelled, loading
    from ..keywords.features import DEFAULT
    from ..keywords.selector import MODEL_FILE, KeywordSelector

    if args.model or not args.output:
        raise InputError("--train starts afresh: it needs -o FOLDER, and takes no --model")
    if args.output.is_file():
        raise InputError(f"{args.output} is a file: --train writes a folder")
    if Path(args.output, MODEL_FILE).exists() and not args.overwrite:
        raise InputError(f"{args.output} holds a model: choose another, or pass --overwrite")
    queries = labelled.read_labelled(args.train, args.encoding)
    parsed = labelled.parse_queries(loading.load_parser(args.parser), queries)
    features = f"template {args.template}" if args.template else DEFAULT
    KeywordSelector.train(parsed, features).save(args.output)
    print(f"Trained on {len(queries):,} queries.")


def _score(args: argparse.Namespace) -> None:
    from ..keywords import labelled, loading

    queries = labelled.read_labelled(args.score, args.encoding)
    nlp = loading.load_pipeline(args.parser, args.model)
    select = loading.keyword_component(nlp).selector.select
    found = labelled.score(select, labelled.parse_queries(nlp, queries))
    scores = {"queries": len(queries)} | {k: round(v, 1) for k, v in asdict(found).items()}
    text = "\n".join(f"{name}: {value}" for name, value in scores.items())
    with common.open_output(args.output) as output:
        print(json_line(scores) if args.format == "jsonl" else text, file=output)
