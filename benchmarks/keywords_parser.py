"""Compare the bundled parser with `en_core_web_sm`: agreement with the teacher, and speed.

OMP_NUM_THREADS=1 python benchmarks/keywords_parser.py DATA
"""

import argparse
import time
from pathlib import Path
from statistics import fmean, median

import spacy
from keywords_data import qed
from spacy.language import Language
from spacy.tokens import Doc

from tag_and_correct.keywords import load_pipeline

NEEDED = ["tok2vec", "tagger", "parser", "query_keywords"]


def agreement(docs: list[Doc], references: list[Doc]) -> str:
    pairs = [
        pair
        for doc, reference in zip(docs, references, strict=True)
        for pair in zip(doc, reference, strict=True)
    ]
    tags = fmean(one.tag_ == other.tag_ for one, other in pairs)
    arcs = fmean((one.head.i, one.dep_) == (other.head.i, other.dep_) for one, other in pairs)
    return f"{tags:.2%} of tags, {arcs:.2%} of labelled arcs"


def speed(nlp: Language, queries: list[str]) -> float:
    start = time.process_time()
    for _ in nlp.pipe(queries):
        pass
    return len(queries) / (time.process_time() - start)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("--parser", help="default: the bundled one")
    options.add_argument("--small", default="en_core_web_sm")
    options.add_argument("--teacher", default="en_core_web_trf")
    options.add_argument("--speed-only", action="store_true")
    args = options.parse_args()
    queries = sorted(qed(args.data, "dev"))
    pipelines = {
        "bundled": load_pipeline(args.parser),
        "en_core_web_sm, through load_pipeline": load_pipeline(args.small),
        "en_core_web_sm, through spacy.load": spacy.load(args.small),
    }
    for nlp in pipelines.values():
        if "query_keywords" not in nlp.pipe_names:
            nlp.add_pipe("query_keywords")
        nlp.select_pipes(enable=NEEDED)
    # The pipelines take turns, so that a busy moment slows them alike.
    rounds = [{name: speed(nlp, queries) for name, nlp in pipelines.items()} for _ in range(7)]
    for name in pipelines:
        print(f"{name}: {median(found[name] for found in rounds):,.0f} queries a CPU second")
    if not args.speed_only:
        references = list(spacy.load(args.teacher).pipe(queries))
        for name, nlp in pipelines.items():
            print(f"{name}: {agreement(list(nlp.pipe(queries)), references)}")


if __name__ == "__main__":
    main()
