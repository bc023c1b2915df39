"""One question, a question over several passages, and a stream of pairs."""

import json
from pathlib import Path

from tag_and_correct import Extractor

extractor = Extractor.from_pretrained()

passage = "The lighthouse, built in 1858, guards the mouth of the estuary."
(fact,) = extractor.extract("When was the lighthouse built?", passage)
print(fact, fact.answer, f"{fact.score:.2f}")
print("copied:", [passage[start:end] for start, end in fact.predicate.spans])

passages = ["Tides here rise by nine metres.", passage, "The old lighthouse was built in 1761."]
for fact in extractor.extract("When was the lighthouse built?", passages, top_k=3):
    print(f"passage {fact.passage}:", fact)

with (Path(__file__).parent / "pairs.jsonl").open(encoding="utf-8") as lines:
    for facts in extractor.stream(map(json.loads, lines)):
        print(facts[0] if facts else "no answer")
