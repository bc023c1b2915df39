"""The bundled pipeline's reading of questions, as the model takes it."""

from collections.abc import Sequence
from functools import cache
from threading import Lock

from spacy.language import Language
from threadpoolctl import ThreadpoolController

from ..model.question import QuestionWord, question_words
from .component import MAX_QUERY_CHARACTERS
from .loading import load_pipeline

_ONE_AT_A_TIME = Lock()


def words_of(questions: Sequence[str]) -> list[tuple[QuestionWord, ...]]:
    """A question past the component's limit has none, and the model does without."""
    nlp, pools = _loaded()
    usable = [text if len(text) <= MAX_QUERY_CHARACTERS else "" for text in questions]
    # NumPy's threads would go on spinning afterwards, on the cores that the model needs.
    # The zone frees the words afterwards, so that a long stream takes no more memory.
    with _ONE_AT_A_TIME, pools.limit(limits=1, user_api="blas"), nlp.memory_zone():
        return [question_words(doc) for doc in nlp.pipe(usable)]


@cache
def _loaded() -> tuple[Language, ThreadpoolController]:
    return load_pipeline(), ThreadpoolController()
