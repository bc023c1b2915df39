from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc

from tag_and_correct.keywords import load_pipeline


@pytest.fixture(scope="session")
def parse():
    """Builds a parse from `word/TAG/label/head` items. A head is an index."""
    vocab = spacy.blank("en").vocab

    def build(items):
        words, tags, deps, heads = zip(*(item.split("/") for item in items.split()), strict=True)
        return Doc(vocab, list(words), tags=list(tags), deps=list(deps), heads=[*map(int, heads)])

    return build


@pytest.fixture
def table_one(parse):
    return parse(
        """What/WP/dobj/4 are/VBP/auxpass/4 the/DT/det/3 assignments/NNS/nsubjpass/4
        posted/VBN/ROOT/4 for/IN/prep/4 NLP/NNP/pobj/5 ?/./punct/4"""
    )


@pytest.fixture(scope="session")
def nlp():
    return load_pipeline()


@pytest.fixture(scope="session")
def names_only():
    """A model saved in format 1, which selects names and nothing else. Never write it again."""
    return Path(__file__).with_name("format_1")
