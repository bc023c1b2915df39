"""Save a trained pipeline without what only its training needed.

python export.py TRAINED OUT
"""

import sys
from pathlib import Path

import spacy
from spacy.strings import StringStore

META = {
    "name": "query_parser",
    "version": "1.0.0",
    "description": "A tagger and parser for English questions and search queries, distilled from "
    "en_core_web_trf into a cut-down en_core_web_lg.",
    "license": "MIT",
    "spacy_version": ">=3.8.0,<3.9.0",
}

trained, out = map(Path, sys.argv[1:])
nlp = spacy.load(trained)
nlp.meta.update(META)
del nlp.meta["performance"]
nlp.config["paths"] = dict.fromkeys(nlp.config["paths"])
nlp.to_disk(out)
# Words are looked up by hash, so only the labels need their spelling.
labels = [label for pipe in nlp.pipe_labels.values() for label in pipe]
StringStore(labels).to_disk(out / "vocab" / "strings.json")
