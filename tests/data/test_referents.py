import pytest
from samples import parsed

from tag_and_correct.data.question_words import content_stems
from tag_and_correct.data.referents import find_referent

MILL = "The/DT/det/1 mill/NN/nsubj/2 faces/VBZ/ROOT/2 the/DT/det/4 farms/NNS/dobj/2"
OWNERS = "The/DT/det/2 new/JJ/amod/2 owners/NNS/nsubj/3 left/VBD/ROOT/3"
SONG = "“/X/punct/1 Go/VB/csubj/3 ”/X/punct/1 is/VBZ/ROOT/3/be good/JJ/acomp/3"
IT_CLOSED = "It/PRP/nsubj/1 closed/VBD/ROOT/1"
IT_IS_SAID = "It/PRP/nsubjpass/2 is/VBZ/auxpass/2 said/VBN/ROOT/2 we/PRP/nsubj/4 won/VBD/ccomp/2"


@pytest.mark.parametrize(
    ("sentences", "question", "expected"),
    [
        ([MILL, IT_CLOSED], "when did the mill close", "The mill"),
        ([MILL, OWNERS, IT_CLOSED], "when did the mill close", "The mill"),
        ([MILL, IT_CLOSED, IT_CLOSED], "when", "The mill"),
        ([SONG, IT_CLOSED], "when did go close", "Go"),
        ([OWNERS, IT_CLOSED], "when did the owners close", None),
        ([MILL, IT_IS_SAID], "who won at the mill", None),
        ([IT_CLOSED], "when did the mill close", None),
    ],
)
def test_referent(sentences, question, expected):
    docs, text, starts = list(map(parsed, sentences)), "", {}
    for doc in docs:
        starts[doc] = len(text)
        text += doc.text + " "
    span = find_referent(docs[-1][0], starts, content_stems(question))
    assert (span and text[slice(*span)]) == expected
