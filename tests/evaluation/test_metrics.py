import pytest

from tag_and_correct.evaluation.carb import Extraction, carb_score
from tag_and_correct.evaluation.metrics import AnswerF1, FactF1, TupleBleu


def test_bleu_counts_split_as_one_word_and_scores_each_part():
    scores = TupleBleu().compute(
        predictions=[["They", "have sold", "many fine records"]],
        references=[["they", "have sold", "many fine albums"]],
    )
    assert scores["bleu"] == pytest.approx(100 * (7 / 8 * 6 / 7 * 5 / 6 * 4 / 5) ** 0.25)
    parts = [scores[f"{part}_bleu1"] for part in ("subject", "predicate", "arguments")]
    assert parts == pytest.approx([100, 100, 200 / 3])


def test_answer_f1_takes_the_best_reference():
    scores = AnswerF1().compute(
        predictions=["The Denver Broncos.", "red car", ""],
        references=[["Broncos", "denver broncos"], ["a car"], ["x"]],
    )
    assert scores == pytest.approx({"answer_f1": 100 * (1 + 2 / 3) / 3, "answer_exact": 100 / 3})


@pytest.mark.parametrize(
    ("prediction", "expected"),
    [
        (["the mill", "was built", "in 1911"], 100),
        (["old mill", "built", "in 1911"], 100),
        (["mill", "built", "in 1911 by Ada"], 80),
        (["1911", "built", "in mill"], 50),
        ([""], 0),
    ],
)
def test_fact_f1(prediction, expected):
    wordings = [["[the] [old] mill", "[was] built in", "1911"], ["it", "stands", ""]]
    scores = FactF1().compute(predictions=[prediction], references=[wordings])
    assert scores["fact_f1"] == pytest.approx(expected)


def test_carb_matches_one_to_one_for_precision_and_picks_the_best_threshold():
    gold = [Extraction("A b .", "is", ["Ada", "a poet"]), Extraction("A b .", "ran", ["Bo", "far"])]
    right = Extraction("A b.", "be", ["Ada", "a", "poet"], 0.9)
    wrong = Extraction("A b.", "sang", ["Bo", "far"], 0.1)
    assert carb_score([right, wrong], gold) == pytest.approx(
        {"precision": 100, "recall": 50, "f1": 200 / 3}
    )
    assert carb_score([right, right], gold)["precision"] == 50


def test_carb_tries_swapped_arguments_after_a_verb_of_speech():
    gold = [Extraction("s", "said", ["Ada", "it rains"])]
    assert carb_score([Extraction("s", "said", ["it rains", "Ada"])], gold)["f1"] == 100
