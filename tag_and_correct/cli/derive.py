"""Turn question-answering data into (question, passage, tuple, answer) rows."""

import argparse
import sys
from pathlib import Path

from ..render import json_line
from . import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="questions with answers, or SQuAD, QED, QA-SRL or QAMR",
    )
    common.add_reading_arguments(parser, common.CORPUS_COLUMNS)
    common.add_output_arguments(parser, required=True)
    parser.add_argument(
        "--parser", default="en_core_web_trf", help="an English spaCy pipeline's name or folder"
    )
    parser.add_argument(
        "--cache",
        type=Path,
        metavar="FOLDER",
        help="where parses are kept, so that a rerun resumes (default: parses/ beside OUT)",
    )


def run(args: argparse.Namespace) -> None:
    # spaCy is slow to import, and `extract` does not need it.
    from ..data.corpora import read_corpus
    from ..data.derive import Report, derive
    from ..data.parsing import CachedParser

    common.check_output(args, args.files)
    options = common.corpus_options(args)
    records = [record for path in args.files for record in read_corpus(path, **options)]
    parser = CachedParser(args.parser, args.cache or args.output.parent / "parses")
    report = Report()
    # An interrupted run leaves no file that looks finished.
    partial = args.output.with_name(f"{args.output.name}.partial")
    with common.open_output(partial) as output:
        for row in derive(records, parser, report):
            print(json_line(row.to_record()), file=output)
    partial.replace(args.output)
    print(report, file=sys.stderr)
