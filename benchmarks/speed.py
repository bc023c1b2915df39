"""Time the bundled checkpoint beside other readers, from strings to results, in one run.

python benchmarks/speed.py squad/dev-v1.1.json
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median
from unittest.mock import patch

import peers
import torch
from timing import document, shuffled_rows, timed

from tag_and_correct import Extractor
from tag_and_correct.data.rows import Row
from tag_and_correct.evaluation.metrics import AnswerF1
from tag_and_correct.hardware import cpu_has_bf16
from tag_and_correct.model import modeling

TURNS, SINGLE_CALLS, DOCUMENT_WORDS = 3, 30, 10_000
HALF = torch.bfloat16 if cpu_has_bf16() else torch.float32


def ours() -> peers.Reader:
    extractor = Extractor.from_pretrained(device="cpu")
    # Writing a tuple for every pair is the most work, and is what answer F1 is defined on.
    return lambda pairs: [str(found[0].answer) for found in extractor.stream(pairs, threshold=0)]


READERS: dict[str, Callable[[], peers.Reader]] = {
    "tag-and-correct": ours,
    "DistilBERT fp32": lambda: peers.in_torch(peers.DISTILBERT, torch.float32),
    "DistilBERT bf16": lambda: peers.in_torch(peers.DISTILBERT, torch.bfloat16),
    "DistilBERT onnxruntime int8": lambda: peers.in_onnxruntime_int8(peers.DISTILBERT),
    "RoBERTa-base": lambda: peers.in_torch(peers.ROBERTA, HALF),
    "Flan-T5-base": lambda: peers.generative(peers.FLAN_T5, HALF),
}
# These are timed in batches only.
SLOW = ("RoBERTa-base", "Flan-T5-base")


@dataclass
class Tally:
    answers: list[str] = field(default_factory=list)
    seconds: float = 0.0
    singles: list[float] = field(default_factory=list)
    documents: list[float] = field(default_factory=list)

    def take_turn(self, read: peers.Reader, pairs: peers.Pairs, text: str | None) -> None:
        seconds, answers = timed(read, pairs)
        self.seconds += seconds
        self.answers += answers
        if text:
            self.singles += [timed(read, [pair])[0] for pair in pairs[:SINGLE_CALLS]]
            self.documents.append(timed(read, [(pairs[0][0], text)])[0])

    def cells(self, rows: list[Row]) -> list[str]:
        references = [[row.answer_text, *row.other_answers] for row in rows]
        f1 = AnswerF1().compute(predictions=self.answers, references=references)["answer_f1"]
        return [
            f"{f1:.1f}",
            f"{len(rows) / self.seconds:.1f}",
            f"{1000 * median(self.singles):.1f} ms" if self.singles else "",
            f"{median(self.documents):.2f} s" if self.documents else "",
        ]


def corrector_share(read: peers.Reader, pairs: peers.Pairs) -> float:
    """On one thread, where no two batches run at once."""
    laps: list[float] = []
    verified = modeling.verified

    def clocked(*arguments: object) -> torch.Tensor:
        seconds, outputs = timed(verified, *arguments)
        laps.append(seconds)
        return outputs

    torch.set_num_threads(1)
    with patch.object(modeling, "verified", clocked):
        seconds, _ = timed(read, pairs)
    return sum(laps) / seconds


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("corpus")
    options.add_argument("--pairs", type=int, default=450)
    options.add_argument("--readers", nargs="+", choices=READERS, default=list(READERS))
    args = options.parse_args()
    rows = shuffled_rows(args.corpus)
    text, pairs = document(rows, DOCUMENT_WORDS), [(row.question, row.passage) for row in rows]
    readers = {name: READERS[name]() for name in args.readers}
    tallies = {name: Tally() for name in readers}
    for name, read in readers.items():
        Tally().take_turn(read, pairs[-20:], None if name in SLOW else rows[-1].passage)
    # The readers take turns, so that a slow minute of the machine falls on them all.
    size = args.pairs // TURNS
    for start in range(0, size * TURNS, size):
        for name, read in readers.items():
            tallies[name].take_turn(
                read, pairs[start : start + size], None if name in SLOW else text
            )
    print(
        "| Reader | Answer F1 | Pairs a second | One pair | 10,000 words |",
        "|---" * 5 + "|",
        sep="\n",
    )
    for name, tally in tallies.items():
        print("|", " | ".join([name, *tally.cells(rows[: size * TURNS])]), "|")
    if own := readers.get("tag-and-correct"):
        print(f"the corrector's share: {corrector_share(own, pairs[: args.pairs]):.1%}")


if __name__ == "__main__":
    main()
