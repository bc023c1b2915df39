"""The paper's two examples and made-up, model-labelled cases, on the bundled checkpoint."""

import json
from pathlib import Path

import pytest
from samples import assert_true_spans

CASES = list(map(json.loads, (Path(__file__).parent / "behaviour.jsonl").read_bytes().splitlines()))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_case(bundled, case):
    facts = bundled.extract(case["question"], case["passage"])
    if case.get("no_answer"):
        assert facts == []
        return
    text = " ".join(facts[0].fields)
    assert [part for part in case["has"] if part not in text] == [], text
    assert [part for part in case["lacks"] if part in text] == [], text
    assert_true_spans(facts[0], case["passage"], bundled.model.config.glue_words)
