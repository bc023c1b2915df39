"""A query's keywords as plain data."""

from typing import Any

from spacy.tokens import Doc

from .selector import DISCARD, SELECT
from .tree import read_tree


def as_record(doc: Doc) -> dict[str, Any]:
    """What `tag-and-correct keywords --format jsonl` writes for a processed query."""
    labels = {word.token.i: word.dep for word in read_tree(doc)}
    return {
        "query": doc.text,
        "equation": str(doc._.query_equation),
        "keywords": [token.text for token in doc if token._.is_keyword],
        "tokens": [
            {
                "text": token.text,
                "start": token.idx,
                "end": token.idx + len(token),
                "label": SELECT if token._.is_keyword else DISCARD,
                "probability": round(token._.keyword_probability, 4),
                "tag": token.tag_,
                "dependency": labels.get(token.i, token.dep_),
            }
            for token in doc
            if not token.is_space
        ],
    }
