"""The rules on parses written out here, so that no pipeline has to be installed."""

import pytest
from samples import parsed

from tag_and_correct.data.clauses import find_clauses, word_clause
from tag_and_correct.data.question_words import content_stems
from tag_and_correct.data.rows import Skipped, locate
from tag_and_correct.data.selection import field_texts, select_tuple

PARTICIPLE = (
    "Acme/NNP/nsubj/6 ,/,/punct/0 founded/VBN/acl/0/found in/IN/prep/2 1986/CD/pobj/3//DATE "
    ",/,/punct/0 makes/VBZ/ROOT/6/make pumps/NNS/dobj/6 in/IN/prep/6 Leeds/NNP/pobj/8"
)
RELATIVE = (
    "Ada/NNP/nsubj/1 sold/VBD/ROOT/1/sell the/DT/det/3 house/NN/dobj/1 in/IN/prep/7 "
    "which/WDT/pobj/4 Bo/NNP/nsubj/7 lived/VBD/relcl/3/live"
)
SHARED_NEGATION = (
    "Ada/NNP/nsubj/3 does/VBZ/aux/3/do n't/RB/neg/3 buy/VB/ROOT/3 oil/NN/dobj/3 or/CC/cc/3 "
    "sell/VB/conj/3 wool/NN/dobj/6"
)
APPOSITION = (
    "Ada/NNP/nsubj/5 ,/,/punct/0 our/PRP$/poss/3 mayor/NN/appos/0 ,/,/punct/0 "
    "began/VBD/ROOT/5/begin to/TO/aux/7 sing/VB/xcomp/5"
)
POSSESSIVE = "Ada/NNP/poss/2 's/POS/case/0 dog/NN/nsubj/3 barks/VBZ/ROOT/3/bark"
CONDITION = (
    "If/IN/mark/2 ice/NN/nsubj/2 melts/VBZ/advcl/6/melt ,/,/punct/6 seas/NNS/nsubj/6/sea "
    "may/MD/aux/6 rise/VB/ROOT/6"
)
DENIAL = "Ada/NNP/nsubj/1 denied/VBD/ROOT/1/deny that/IN/mark/4 Bo/NNP/nsubj/4 lied/VBD/ccomp/1"
BRACKETS = (
    "It/PRP/nsubj/1 weighs/VBZ/ROOT/1/weigh 4/CD/nummod/3 kg/NN/dobj/1 (/-LRB-/punct/3 "
    "9/CD/nummod/6 lb/NN/appos/3 )/-RRB-/punct/3"
)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (PARTICIPLE, ["Acme; was founded; in 1986", "Acme; makes; pumps; in Leeds"]),
        (RELATIVE, ["Ada; sold; the house in which Bo lived", "Bo; lived; in the house"]),
        (SHARED_NEGATION, ["Ada; doesn't buy; oil", "Ada; doesn't sell; wool"]),
        (APPOSITION, ["Ada; is; our mayor", "Ada; began to sing"]),
        (POSSESSIVE, ["Ada; has; dog", "Ada's dog; barks"]),
        (CONDITION, ["seas; may rise; If ice melts"]),
        (DENIAL, ["Ada; denied; that Bo lied"]),
    ],
)
def test_all_clauses(sentence, expected):
    clauses = find_clauses(parsed(sentence))
    assert ["; ".join(field_texts(word_clause(clause))) for clause in clauses] == expected


def select(sentence, question, answer):
    doc = parsed(sentence)
    chosen = select_tuple(doc, question, locate(doc.text, answer, None), content_stems(question))
    return chosen if isinstance(chosen, Skipped) else field_texts(chosen)


@pytest.mark.parametrize(
    ("sentence", "question", "answer", "expected"),
    [
        (PARTICIPLE, "What was founded in 1986?", "Acme", "Acme; was founded; in 1986"),
        (PARTICIPLE, "What does Acme make?", "pumps", "Acme; makes; pumps"),
        (PARTICIPLE, "What is made in Leeds?", "pumps", "Acme; makes; pumps; in Leeds"),
        (RELATIVE, "What did Ada sell?", "the house", "Ada; sold; the house"),
        (APPOSITION, "Who was the mayor?", "Ada", "Ada; was; our mayor"),
        (CONDITION, "What may rise?", "seas", "seas; may rise; If ice melts"),
        (BRACKETS, "What does it weigh?", "4 kg", "It; weighs; 4 kg"),
        (BRACKETS, "What does it weigh?", "9 lb", "It; weighs; 4 kg (9 lb)"),
    ],
)
def test_the_answer_and_the_question_pick_the_clause(sentence, question, answer, expected):
    assert "; ".join(select(sentence, question, answer)) == expected


def test_an_answer_across_clauses_has_no_tuple():
    outcome = select(SHARED_NEGATION, "What does Ada avoid?", "buy oil or sell wool")
    assert outcome == Skipped("no clause holds the whole answer")
