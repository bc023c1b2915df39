"""What a CRF sees of a query: one of the paper's eight templates, or the default features."""

from collections.abc import Sequence

from ..errors import InputError
from .tree import Word

DEFAULT = "default"
# Table II. D is the dependency label, P the tag and PP the parent's tag; a number is an offset.
_PAIRS = "D-1/D0 D0/D1 P-1/P0 P0/P1"
_TABLE = (
    "D0 P0 PP0",
    f"D0 P0 PP0 {_PAIRS}",
    f"D0 D1 P0 P1 PP0 {_PAIRS}",
    f"D-1 D0 D1 P-1 P0 P1 PP0 {_PAIRS}",
    f"D0 P0 PP0 D-2/D0 P-2/P0 {_PAIRS}",
    f"D0 P0 D-2/D0 {_PAIRS}",
    f"D0 P0 D-2/D0 P-2/P0 {_PAIRS}",
    f"D-2 D-1 D0 D1 P-2 P-1 P0 P1 PP0 {_PAIRS}",
)
TEMPLATES = {f"template {number}": row.split() for number, row in enumerate(_TABLE, 1)}
FEATURE_SETS = (DEFAULT, *TEMPLATES)
_EDGE = "_"


def check_feature_set(name: object) -> None:
    if name not in FEATURE_SETS:
        raise InputError(f"no features are named {name!r}: use 'default', or 'template 1' to 8")


def describe(words: Sequence[Word], feature_set: str) -> dict[Word, list[str]]:
    """The features of each word that the CRF labels, in order."""
    if feature_set == DEFAULT:
        return _default(words)
    return _template([word for word in words if not word.folded], TEMPLATES[feature_set])


def _template(words: Sequence[Word], template: Sequence[str]) -> dict[Word, list[str]]:
    rows = [{"D": word.dep, "P": word.tag, "PP": word.parent_tag} for word in words]

    def value(cell: str, place: int) -> str:
        column = cell.rstrip("-012")
        place += int(cell.removeprefix(column))
        return rows[place][column] if 0 <= place < len(rows) else _EDGE

    return {
        word: [
            f"{feature}=" + "/".join(value(cell, place) for cell in feature.split("/"))
            for feature in template
        ]
        for place, word in enumerate(words)
    }


def _default(words: Sequence[Word]) -> dict[Word, list[str]]:
    kinds = {word: _kind(word) for word in words}
    row = [_EDGE, *kinds.values(), _EDGE]
    earlier, later = _last_open_class(words), _last_open_class(words[::-1])
    features = {}
    for place, word in enumerate(words):
        before, kind, after = row[place : place + 3]
        closed, stop = bool(word.closed), word.token.is_stop
        features[word] = found = [
            "bias",
            f"kind={kind}",
            f"tag={word.tag}",
            f"dep={word.dep}",
            f"stop={stop}",
            f"closed/stop={closed}/{stop}",
            f"kind/dep={kind}/{word.dep}",
            f"before={before}/{kind}",
            f"after={kind}/{after}",
            f"parent={kind}/{word.dep}/{kinds[word.head] if word.head else _EDGE}",
            f"shape={_shape(word)}",
        ]
        if closed:
            # Between two names, it may be a part of them: Statue of Liberty.
            around = (earlier[word], later[word])
            names = "/".join(
                str(other.tag.startswith("NNP")) if other else _EDGE for other in around
            )
            capitals = "".join(_shape(other) if other else _EDGE for other in around)
            found += [f"names={names}", f"kind/names={kind}/{names}", f"capitals={capitals}"]
    return features


def _kind(word: Word) -> str:
    """A closed-class word stands for itself. Any other has its tag, starred for a stop word."""
    return word.closed or word.tag + "*" * word.token.is_stop


def _shape(word: Word) -> str:
    token = word.token
    return "U" if token.is_upper else "T" if token.is_title and token.i else "x"


def _last_open_class(words: Sequence[Word]) -> dict[Word, Word | None]:
    """For each word, the nearest open-class word before it."""
    found: dict[Word, Word | None] = {}
    last = None
    for word in words:
        found[word] = last
        last = last if word.closed else word
    return found
