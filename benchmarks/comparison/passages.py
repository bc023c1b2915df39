"""The rows of a comparison: short passages, parted into training and test."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random

from tag_and_correct import InputError
from tag_and_correct.data.corpora import read_corpus
from tag_and_correct.data.rows import Row
from tag_and_correct.model.text import overlapping, sentence_spans, word_spans
from tag_and_correct.training.corpus import is_validation

from .settings import Settings

# The part that the bundled checkpoint was not trained on either.
HELD_OUT = 0.03


def choose_rows(
    files: Sequence[str], test_files: Sequence[str], settings: Settings
) -> tuple[list[Row], list[Row]]:
    """The training and test rows. Without `test_files`, the test rows are held out by article."""
    rng = Random(settings.seed)
    training, test = [], _with_tuples(test_files)
    for row in _with_tuples(files):
        (test if not test_files and is_validation(row, HELD_OUT) else training).append(row)

    def cut(rows: Iterable[Row]) -> list[Row]:
        return [short for row in rows if (short := shortened(row, settings.max_words, rng))]

    training, test = cut(training), cut(test)
    if not test_files:
        # Corpora share some sentences under different article names.
        seen = {row.passage for row in training}
        test = [row for row in test if row.passage not in seen]
    if not (training and test):
        raise InputError(
            f"{len(training)} training and {len(test)} test rows have a tuple and fit --max-words"
        )
    return _sample(training, settings.train_rows, rng), _sample(test, settings.test_rows, rng)


def shortened(row: Row, max_words: int, rng: Random) -> Row | None:
    """The answer's sentence, with a neighbour if one fits. Without a short answer, all or none."""
    choices = [(0, len(row.passage))]
    if max_words and row.answer:
        sentences = sentence_spans(row.passage)
        own = overlapping(sentences, row.answer)
        before, after = sentences[max(own.start - 1, 0) :][0], sentences[: own.stop + 1][-1]
        start, end = sentences[own[0]][0], sentences[own[-1]][1]
        wider = sorted({(before[0], end), (start, after[1])} - {(start, end)})
        choices = [*rng.sample(wider, len(wider)), (start, end)]
    for span in choices:
        if not max_words or len(word_spans(row.passage, *span)) <= max_words:
            passage = row.passage[slice(*span)]
            return replace(row, passage=passage, answer=None, referent=None, question_words=())
    return None


def _with_tuples(files: Sequence[str]) -> list[Row]:
    records = (record for path in files for record in read_corpus(path))
    return [row for row in records if isinstance(row, Row) and row.fields]


def _sample(rows: list[Row], most: int, rng: Random) -> list[Row]:
    return rng.sample(rows, min(len(rows), most or len(rows)))
