"""Cut `en_core_web_lg` down to a pipeline of under 10 MB, for the training to start from.

python shrink.py en_core_web_lg OUT
"""

import shutil
import sys

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vectors import Vectors
from thinc.api import Model

ROWS, WORDS, DIMENSIONS = 27_000, 90_000, 30
# The published tables have far more rows than there are first letters or word shapes.
TABLE_ROWS = {"PREFIX": 200, "SUFFIX": 1500, "SHAPE": 300}
UNUSED = ["senter", "attribute_ruler", "lemmatizer", "ner"]


def layers(nlp: Language, name: str) -> list[Model]:
    return [layer for layer in nlp.get_pipe("tok2vec").model.walk() if layer.name == name]


def by_frequency(large: Language) -> dict[str, int]:
    """Each spelling's rank. The vectors' keys are stored with the most frequent first."""
    keys = large.vocab.vectors.key2row
    return {large.vocab.strings[key]: rank for rank, key in enumerate(keys, 1)}


def small_vectors(large: Language, projection: np.ndarray) -> tuple[Vectors, np.ndarray]:
    """Vectors of few dimensions for lower-case words, and the projection that goes with them."""
    ranks = by_frequency(large)
    spellings: dict[str, str] = {}
    for spelling in ranks:
        spellings.setdefault(spelling.lower(), spelling)
    words = list(spellings)[:WORDS]
    rows = large.vocab.vectors.find(keys=[spellings[word] for word in words])
    projected = large.vocab.vectors.data[rows] @ projection.T
    axes = np.linalg.svd(projected[:ROWS], full_matrices=False)[2][:DIMENSIONS].T
    table = projected @ axes

    # How often a word has a capital tells a name from a noun where the query has no capitals.
    lower, title = (
        np.log([ranks.get(case(word), len(ranks)) for word in words])
        for case in (str.lower, str.title)
    )
    extra = np.stack([lower - title, np.minimum(lower, title)], axis=1)
    extra = (extra - extra[:ROWS].mean(0)) / extra[:ROWS].std(0) * table[:ROWS, 0].std()
    table = np.hstack([table, extra * [1, 0.25]]).astype("float32")

    vectors = Vectors(data=table[:ROWS], keys=words[:ROWS], attr="LOWER", name="query_vectors")
    half_norms = (table[:ROWS] ** 2).sum(1) / 2
    for start in range(ROWS, WORDS, 1000):
        nearest = (table[start : start + 1000] @ table[:ROWS].T - half_norms).argmax(1)
        for word, row in zip(words[start : start + 1000], nearest, strict=True):
            vectors.add(word, row=int(row))
    return vectors, np.pad(axes, [(0, 0), (0, extra.shape[1])])


def refit_table(table: Model, size: int, keys: np.ndarray) -> np.ndarray:
    """The smaller hashed table that comes closest to the old one on `keys`."""
    keys, counts = np.unique(keys, return_counts=True)
    uses = np.eye(size, dtype="float32")[table.ops.hash(keys, table.attrs["seed"]) % size].sum(1)
    weighted = uses.T * counts
    return np.linalg.solve(weighted @ uses + np.eye(size), weighted @ table.predict(keys))


def resize(layer: Model, dimension: str, size: int, weights: dict[str, np.ndarray]) -> None:
    layer._dims[dimension] = size  # `set_dim` refuses a layer that has weights
    for name, values in weights.items():
        layer.set_param(name, np.ascontiguousarray(values, "float32"))


def shrink(nlp: Language) -> None:
    embed = nlp.get_pipe_config("tok2vec")["model"]["embed"]
    common = Doc(nlp.vocab, list(by_frequency(nlp))[:ROWS])
    for table in layers(nlp, "hashembed"):
        column = table.attrs["column"]
        if size := TABLE_ROWS.get(attribute := embed["attrs"][column]):
            resize(table, "nV", size, {"E": refit_table(table, size, common.to_array(attribute))})
            embed["rows"][column] = size
    (static,) = layers(nlp, "static_vectors")
    nlp.vocab.vectors, projection = small_vectors(nlp, static.get_param("W"))
    resize(static, "nM", projection.shape[1], {"W": projection})


if __name__ == "__main__":
    pipeline = spacy.load(sys.argv[1], exclude=UNUSED)
    shrink(pipeline)
    pipeline.to_disk(sys.argv[2])
    shutil.copy(pipeline.path / "LICENSE", sys.argv[2])
