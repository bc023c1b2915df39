"""The conditional random field that labels each word SELECT or DISCARD."""

import json
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any, Self

import pycrfsuite

from ..errors import InputError
from .features import DEFAULT, check_feature_set, describe
from .tree import Word

SELECT, DISCARD = "SELECT", "DISCARD"
THRESHOLD = 0.5
FORMAT_VERSION = 1
MODEL_FILE = "selector.json"
_TRAINING = {"c1": 0.1, "c2": 3.0, "max_iterations": 200, "feature.possible_states": True}


@dataclass(frozen=True)
class ParsedQuery:
    words: Sequence[Word]
    keywords: Collection[Word]
    unscored: Collection[Word] = ()
    """Words whose label is not known."""


class KeywordSelector:
    """A trained CRF, with the name of the features that it reads."""

    def __init__(self, weights: bytes, features: str) -> None:
        self.features = features
        self._weights = weights  # CRFsuite reads them in place, so they must stay alive
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open_inmemory(weights)
        self._lock = Lock()  # the tagger holds one sequence at a time

    @classmethod
    def train(cls, queries: Iterable[ParsedQuery], features: str = DEFAULT) -> Self:
        check_feature_set(features)
        trainer = pycrfsuite.Trainer(params=_TRAINING, verbose=False)
        seen: set[str] = set()
        for query in queries:
            described = describe(query.words, features)
            # CRFsuite needs a label for every word. This feature alone takes up a made-up one.
            described |= {word: ["unscored"] for word in query.unscored if word in described}
            labels = [SELECT if word in query.keywords else DISCARD for word in described]
            if labels:
                trainer.append(list(described.values()), labels)
            seen.update(labels)
        if len(seen) < 2:
            raise InputError("training needs both keywords and words that are not keywords")
        with TemporaryDirectory() as folder:
            path = Path(folder, "weights")
            trainer.train(str(path))
            return cls(path.read_bytes(), features)

    def probabilities(self, words: Sequence[Word]) -> dict[Word, float]:
        """The marginal probability of SELECT for each word that the features cover."""
        described = describe(words, self.features)
        if not described:
            return {}
        with self._lock:
            self._tagger.set(list(described.values()))
            marginal = self._tagger.marginal
            return {word: min(marginal(SELECT, place), 1.0) for place, word in enumerate(described)}

    def select(self, words: Sequence[Word]) -> set[Word]:
        return {word for word, found in self.probabilities(words).items() if found >= THRESHOLD}

    def to_bytes(self) -> bytes:
        stored = {
            "format_version": FORMAT_VERSION,
            "features": self.features,
            "sha256": sha256(self._weights).hexdigest(),
            "crfsuite": b64encode(self._weights).decode(),
        }
        return json.dumps(stored, indent=1).encode() + b"\n"

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            stored = json.loads(data)
            if (version := stored["format_version"]) > FORMAT_VERSION:
                raise InputError(f"its format version {version} needs a newer tag-and-correct")
            check_feature_set(stored["features"])
            weights = b64decode(stored["crfsuite"])
            # CRFsuite trusts the offsets in its input, and crashes on a damaged one.
            if sha256(weights).hexdigest() != stored["sha256"]:
                raise InputError("its weights are damaged")
            return cls(weights, stored["features"])
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError("it is damaged, or not a keyword model") from None

    def save(self, folder: str | Path) -> None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        Path(folder, MODEL_FILE).write_bytes(self.to_bytes())

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        problem = f"cannot load the keyword model {str(folder)!r}"
        try:
            return cls.from_bytes(Path(folder, MODEL_FILE).read_bytes())
        except OSError as error:
            raise InputError(f"{problem}: {MODEL_FILE}: {error.strerror}") from None
        except InputError as error:
            raise InputError(f"{problem}: {error}") from None

    def __reduce__(self) -> tuple[Any, ...]:
        """Lets `nlp.pipe(n_process=...)` hand the selector to its workers."""
        return type(self), (self._weights, self.features)
