import pytest
import spacy
from spacy.tokens import Doc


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
