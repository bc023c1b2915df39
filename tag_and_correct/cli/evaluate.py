"""Score a checkpoint: BLEU, answer F1 and fact F1, as far as each file has labels for them."""

import argparse
import sys
from collections import Counter

from ..errors import InputError
from ..extractor import Extractor
from ..render import json_line
from . import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="rows from derive, a corpus that it reads, or annotated WebAssertions items (.txt)",
    )
    common.add_reading_arguments(parser, common.CORPUS_COLUMNS)
    common.add_model_arguments(parser)


def run(args: argparse.Namespace) -> None:
    # datasets and evaluate are slow to import, and `extract` needs neither.
    from ..data.corpora import read_corpus
    from ..data.corpora.webassertions import is_annotated, read_annotated
    from ..data.rows import Row, Skipped
    from ..evaluation.scoring import score_annotated, score_rows

    extractor = Extractor.from_pretrained(args.model)
    options = common.decoding_options(args)
    for path in args.files:
        if is_annotated(path, args.encoding):
            items = read_annotated(path, args.encoding)
            scores = score_annotated(extractor, items, **options) if items else None
        else:
            records = list(read_corpus(path, **common.corpus_options(args)))
            skipped = Counter(record.reason for record in records if isinstance(record, Skipped))
            for reason, count in skipped.most_common():
                print(f"{path}: {count} not scored: {reason}", file=sys.stderr)
            rows = [record for record in records if isinstance(record, Row)]
            scores = score_rows(extractor, rows, **options) if rows else None
        if scores is None:
            raise InputError(f"{path} has nothing to score")
        rounded = {name: round(score, 2) for name, score in scores.items()}
        with common.open_output(None) as output:
            print(json_line({"file": path, **rounded}), file=output, flush=True)
