"""From checked pairs to the windows that are to be read."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..model import TagAndCorrectProcessor
from ..model.processing import Window
from ..model.question import QuestionWord
from .passage import Passage
from .ranking import Ranking

Chunk = list[tuple[str, list[str]]]
"""Questions, each with its passages."""


@dataclass(frozen=True)
class Task:
    """A window to read."""

    window: Window
    passage: Passage
    found: Ranking
    """Shared by all the windows of one pair."""
    rivals: int
    """How many windows the pair has."""
    ceiling: float = 1.0
    """A window's further facts never outrank its earlier ones."""


def tasks_for(
    processor: TagAndCorrectProcessor, chunk: Chunk, results: Sequence[Ranking], *, keywords: bool
) -> list[Task]:
    asked = _question_words(chunk) if keywords else [()] * len(chunk)
    tasks = []
    for (question, texts), words, found in zip(chunk, asked, results, strict=True):
        windows = [
            (window, passage)
            for passage in map(Passage, texts, range(len(texts)))
            for window in processor.windows(question, passage.text, words)
        ]
        tasks += [Task(window, passage, found, len(windows)) for window, passage in windows]
    return tasks


def _question_words(chunk: Chunk) -> Sequence[Sequence[QuestionWord]]:
    # spaCy takes a second or two to import.
    from ..keywords.questions import words_of

    return words_of([question for question, _ in chunk])
