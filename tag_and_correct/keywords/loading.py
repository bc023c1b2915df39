"""A spaCy pipeline that is ready to find keywords."""

import sys
from pathlib import Path
from typing import Any, cast

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model, NumpyOps

from ..errors import InputError
from ..files import require_unicode
from .component import BUNDLED, QueryKeywords, check_length

COMPONENT = "query_keywords"


def load_pipeline(parser: str | Path | None = None, model: str | Path | None = None) -> Language:
    """A tagger and parser followed by `query_keywords`.

    `parser` is an English spaCy pipeline, by name or folder, and `model` a keyword model's folder.
    Both default to the bundled ones.
    """
    nlp = load_parser(parser)
    if COMPONENT not in nlp.pipe_names:
        nlp.add_pipe(COMPONENT)
    if model is not None:
        keyword_component(nlp).from_disk(model)
    return nlp


def keyword_component(nlp: Language) -> QueryKeywords:
    return cast(QueryKeywords, nlp.get_pipe(COMPONENT))


def load_parser(name: str | Path | None = None) -> Language:
    nlp = load_spacy(str(BUNDLED / "parser" if name is None else name))
    _multiply_with_numpy(nlp)
    nlp.tokenizer = _QueryTokenizer(nlp.tokenizer)
    nlp.max_length = sys.maxsize  # the tokenizer now has a lower limit and a plainer message
    return nlp


def load_spacy(name: str) -> Language:
    """A pipeline that has a parser, as spaCy loads it."""
    try:
        nlp = spacy.load(name)
    except Exception as error:
        # spaCy imports whatever package has this name, so any error can come.
        cause = "give its folder, or install it with `python -m spacy download`"
        if Path(name).exists():
            cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot load the spaCy pipeline {name!r}: {cause}") from error
    if not any("token.dep" in nlp.get_pipe_meta(pipe).assigns for pipe in nlp.pipe_names):
        raise InputError(f"the spaCy pipeline {name!r} has no parser")
    return nlp


def check_query(text: str) -> str:
    check_length(len(text))
    return require_unicode(text, "the query")


def _multiply_with_numpy(nlp: Language) -> None:
    """Thinc's own BLIS lacks kernels for recent CPUs, where NumPy's BLAS doubles the speed."""
    ops = NumpyOps(use_blis=False)
    for _, pipe in nlp.pipeline:
        if isinstance(model := getattr(pipe, "model", None), Model):
            for layer in model.walk():
                if type(layer.ops) is NumpyOps:
                    layer.ops = ops


class _QueryTokenizer:
    """Refuses an unusable query before any time is spent on it."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer

    def __call__(self, text: str) -> Doc:
        return self._tokenizer(check_query(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._tokenizer, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._tokenizer,)
