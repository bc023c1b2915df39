"""Train the bundled CRF on the training parts of QALD-9 and GEO-Aligned.

python train_crf.py DATA PARSER LEMMATIZER OUT
"""

import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import spacy
from keywords_data import as_typed, geo, qald, without_tests

from tag_and_correct.keywords.labelled import LabelledQuery, parse_queries
from tag_and_correct.keywords.loading import load_parser
from tag_and_correct.keywords.selector import KeywordSelector, ParsedQuery


def like_qald(query: ParsedQuery) -> ParsedQuery:
    """GEO-Aligned marks only `new` of `new york`, and marks the `many` that QALD mostly leaves."""
    keywords = {word for word in query.keywords if word.closed != "many"}
    for first, second in pairwise(query.words):
        if first in keywords and first.tag.startswith("NNP") and second.tag.startswith("NNP"):
            keywords.add(second)
    return replace(query, keywords=keywords)


def bare(query: ParsedQuery) -> LabelledQuery:
    """Only the keywords. Without such queries, the CRF learns that a first word is never one."""
    words = (word for word in query.words if word in query.keywords and not word.closed)
    text = " ".join(word.token.lower_ for word in words)
    return LabelledQuery(text, ((0, len(text)),))


def main(data: Path, parser: str, lemmatizer: str, out: str) -> None:
    nlp = load_parser(parser)
    questions = without_tests(data, qald(data, "train", spacy.load(lemmatizer)))
    geography = parse_queries(nlp, without_tests(data, geo(data, "train")))
    written = parse_queries(nlp, questions)
    searches = parse_queries(nlp, as_typed(questions) + [*map(bare, written)])
    queries = written + searches + [*map(like_qald, geography)]
    KeywordSelector.train(queries).save(out)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
