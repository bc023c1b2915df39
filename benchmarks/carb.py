"""Score the clause extractor on CaRB, or another system's output file.

python benchmarks/carb.py carb/test.tsv --parser en_core_web_trf
python benchmarks/carb.py carb/test.tsv --system-output carb/openie4-test-output.tsv
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from tag_and_correct.data.clauses import find_clauses, word_clause
from tag_and_correct.data.parsing import CachedParser
from tag_and_correct.data.selection import field_texts
from tag_and_correct.evaluation.carb import Extraction, carb_score, read_extractions


def extract_all(sentences: set[str], parser: CachedParser) -> Iterator[Extraction]:
    parser.prepare(sentences)
    for sentence in sentences:
        for clause in find_clauses(parser[sentence]):
            subject, predicate, *arguments = field_texts(word_clause(clause))
            yield Extraction(sentence, predicate, [subject, *arguments], clause.confidence)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("gold")
    options.add_argument("--system-output")
    options.add_argument("--parser", default="en_core_web_trf")
    options.add_argument("--cache", type=Path, default=Path("runs/parses"))
    args = options.parse_args()
    gold = read_extractions(args.gold)
    if args.system_output:
        predicted = read_extractions(args.system_output, with_confidence=True)
    else:
        parser = CachedParser(args.parser, args.cache)
        predicted = list(extract_all({extraction.sentence for extraction in gold}, parser))
    print(json.dumps({name: round(x, 1) for name, x in carb_score(predicted, gold).items()}))


if __name__ == "__main__":
    main()
