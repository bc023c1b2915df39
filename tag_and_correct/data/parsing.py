"""Dependency parses of sentences, kept on disk because parsing is the slow step."""

import json
import sqlite3
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import torch
from spacy.tokens import Doc
from tqdm.auto import tqdm

from ..hardware import cpu_has_bf16
from ..keywords.loading import load_spacy

_SENTENCES_PER_COMMIT = 512


class CachedParser:
    """A spaCy pipeline that parses each sentence once, across runs."""

    def __init__(self, pipeline: str, cache: Path) -> None:
        self._nlp = load_spacy(pipeline)
        cache.mkdir(parents=True, exist_ok=True)
        name = "{lang}_{name}-{version}.sqlite".format(**self._nlp.meta)
        self._store = sqlite3.connect(cache / name, timeout=60)
        self._store.execute("CREATE TABLE IF NOT EXISTS parses (text TEXT PRIMARY KEY, doc TEXT)")

    def prepare(self, sentences: Iterable[str]) -> None:
        """Parse the sentences that the cache lacks. An interrupted call loses one batch at most."""
        wanted = set(sentences)
        # Sentences of like length waste little on padding.
        missing = sorted((text for text in wanted if self._stored(text) is None), key=len)
        progress = tqdm(
            self._nlp.pipe(missing, batch_size=64),
            desc="parsing",
            unit=" sentences",
            initial=len(wanted) - len(missing),
            total=len(wanted),
            disable=None,
        )
        self._parse(progress)

    def __getitem__(self, sentence: str) -> Doc:
        if (stored := self._stored(sentence)) is None:
            self._parse(self._nlp.pipe([sentence], batch_size=1))
            return self[sentence]
        return Doc(self._nlp.vocab, **json.loads(stored))

    def _parse(self, docs: Iterable[Doc]) -> None:
        records = ((doc.text, json.dumps(_columns(doc))) for doc in docs)
        with torch.autocast("cpu", enabled=cpu_has_bf16()):
            while batch := list(islice(records, _SENTENCES_PER_COMMIT)):
                with self._store:
                    self._store.executemany("INSERT OR REPLACE INTO parses VALUES (?, ?)", batch)

    def _stored(self, text: str) -> str | None:
        found = self._store.execute("SELECT doc FROM parses WHERE text = ?", (text,)).fetchone()
        return found[0] if found else None


def _columns(doc: Doc) -> dict[str, list]:
    """The arguments from which `Doc` rebuilds this parse."""
    return {
        "words": [token.text for token in doc],
        "spaces": [bool(token.whitespace_) for token in doc],
        "tags": [token.tag_ for token in doc],
        "pos": [token.pos_ for token in doc],
        "lemmas": [token.lemma_ for token in doc],
        "heads": [token.head.i for token in doc],
        "deps": [token.dep_ for token in doc],
        "ents": [f"{t.ent_iob_}-{t.ent_type_}" if t.ent_type_ else "O" for t in doc],
    }
