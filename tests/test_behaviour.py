"""The paper's two examples and made-up, model-labelled cases, on the bundled checkpoint."""

import json
from pathlib import Path

import pytest
from samples import assert_true_spans

CASES = list(map(json.loads, (Path(__file__).parent / "behaviour.jsonl").read_bytes().splitlines()))


KNOWN_MISSES = {
    "marker in the text": pytest.mark.xfail(
        strict=True, reason="the bundled weights have seen no markup tag as an answer"
    )
}


@pytest.mark.parametrize(
    "case", [pytest.param(c, id=c["kind"], marks=KNOWN_MISSES.get(c["kind"], ())) for c in CASES]
)
def test_case(bundled, case):
    facts = bundled.extract(case["question"], case["passage"])
    if case.get("no_answer"):
        assert facts == []
        return
    text = " ".join(facts[0].fields)
    assert [part for part in case["has"] if part not in text] == [], text
    assert [part for part in case["lacks"] if part in text] == [], text
    assert_true_spans(facts[0], case["passage"], bundled.model.config.glue_words)
