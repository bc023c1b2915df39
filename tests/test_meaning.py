import pytest

from tag_and_correct.answering.assembly import Passage
from tag_and_correct.answering.meaning import restore_meaning


def restored(sentence, fields):
    """A field's words are found left to right; one with a `+` is glue."""
    passage = Passage(sentence, 0)
    words = [sentence[slice(*span)] for span in passage.words]
    given, at = [], -1
    for field in fields.split("; "):
        given.append([])
        for word in field.split():
            if not word.startswith("+"):
                at = words.index(word, at + 1)
            given[-1].append(word[1:] if word.startswith("+") else at)
    return "; ".join(passage.phrase(f).text for f in restore_meaning(given, passage.word_at))


@pytest.mark.parametrize(
    ("sentence", "fields", "expected"),
    [
        ("He never played for us.", "He; played; for us", "He; never played; for us"),
        ("It does not cover rust.", "It; does cover; rust", "It; does not cover; rust"),
        ("It does not cover rust.", "It; cover; rust", "It; does not cover; rust"),
        ("It doesn’t usually cover rust.", "It; cover; rust", "It; doesn’t usually cover; rust"),
        ("it does n't cover rust", "it; does cover; rust", "it; does n't cover; rust"),
        ("Rust isn't covered here.", "Rust; +is covered; here", "Rust; isn't covered; here"),
        ("They may also cause pain.", "They; cause; pain", "They; may also cause; pain"),
        ("It might not have run.", "It; have run", "It; might not have run"),
        ("It causes no serious harm.", "It; causes; harm", "It; causes; no serious harm"),
        ("It is not, in law, a sale.", "It; is; a sale", "It; is not; a sale"),
        ("No pupil passed the test.", "pupil; passed; the test", "No pupil; passed; the test"),
    ],
)
def test_a_skipped_negation_or_modal_comes_back(sentence, fields, expected):
    assert restored(sentence, fields) == expected


@pytest.mark.parametrize(
    ("sentence", "fields"),
    [
        ("It is not a fish but a mammal.", "It; is; a mammal"),
        ("It was not built here but moved from Ghent.", "It; was moved; from Ghent"),
        ("He did not sing, and danced alone.", "He; danced; alone"),
        ("She not only wrote poems.", "She; wrote; poems"),
        ("the fair in may drew crowds", "the fair; drew; crowds"),
        ("Those who did not pay left early.", "Those; left; early"),
        ("He never played for us.", "He; never played; for us"),
    ],
)
def test_one_that_governs_something_else_stays_out(sentence, fields):
    assert restored(sentence, fields) == fields
