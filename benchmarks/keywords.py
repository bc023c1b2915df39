"""Score the keyword selectors, and the bundled model, as Markdown tables.

python benchmarks/keywords.py DATA
"""

import argparse
from collections.abc import Callable, Collection, Sequence
from dataclasses import astuple
from pathlib import Path

import spacy
import yake
from keywords_data import as_typed, geo, qald, without_tests

from tag_and_correct.keywords import load_pipeline
from tag_and_correct.keywords.features import DEFAULT, TEMPLATES
from tag_and_correct.keywords.labelled import parse_queries, read_labelled, score
from tag_and_correct.keywords.loading import keyword_component
from tag_and_correct.keywords.rules import select_by_rule
from tag_and_correct.keywords.selector import KeywordSelector, ParsedQuery
from tag_and_correct.keywords.tree import Word

Select = Callable[[Sequence[Word]], Collection[Word]]


def not_stop_words(words: Sequence[Word]) -> set[Word]:
    return {word for word in words if not word.token.is_stop}


def yake_selector() -> Select:
    """Every single word that YAKE proposes."""
    extractor = yake.KeywordExtractor(lan="en", n=1, top=100)

    def select(words: Sequence[Word]) -> set[Word]:
        found = " ".join(text for text, _ in extractor.extract_keywords(words[0].token.doc.text))
        wanted = {token.lower_ for token in tokenizer(found)}
        return {word for word in words if word.token.lower_ in wanted}

    tokenizer = spacy.blank("en").tokenizer
    return select


def print_table(selectors: dict[str, Select], tests: dict[str, list[ParsedQuery]]) -> None:
    print("| Accuracy / precision / recall / F1 |", " | ".join(tests), "|")
    print("|---" * (len(tests) + 1) + "|")
    for name, select in selectors.items():
        scores = (astuple(score(select, queries)) for queries in tests.values())
        cells = (" / ".join(f"{value:.1f}" for value in four) for four in scores)
        print(f"| {name} |", " | ".join(cells), "|")
    print()


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("--parser", help="default: the bundled one")
    options.add_argument("--model", help="default: the bundled one")
    options.add_argument("--lemmatizer", default="en_core_web_sm", help="for QALD's labels")
    args = options.parse_args()
    nlp, lemmatizer = load_pipeline(args.parser, args.model), spacy.load(args.lemmatizer)
    questions = qald(args.data, "test", lemmatizer)
    labelled = {
        "QALD-9 test": questions,
        "QALD-9 test, as typed": as_typed(questions),
        "Geo250": geo(args.data, "test"),
        "Course": read_labelled(Path(__file__).with_name("keywords_course.tsv")),
        "Library": read_labelled(Path(__file__).with_name("keywords_library.tsv")),
    }
    tests = {name: parse_queries(nlp, queries) for name, queries in labelled.items()}
    print_table({"bundled": keyword_component(nlp).selector.select}, tests)

    questions = without_tests(args.data, qald(args.data, "train", lemmatizer))
    training = parse_queries(nlp, questions + as_typed(questions))
    selectors: dict[str, Select] = {
        **{name: KeywordSelector.train(training, name).select for name in TEMPLATES},
        "rule-based": select_by_rule,
        "stop-word list": not_stop_words,
        "YAKE": yake_selector(),
        DEFAULT: KeywordSelector.train(training).select,
    }
    print_table(selectors, tests)


if __name__ == "__main__":
    main()
