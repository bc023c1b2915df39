"""Time the bundled checkpoint beside other readers, from strings to results, in one run.

python benchmarks/speed.py squad/dev-v1.1.json
"""

import argparse
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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

SINGLE_CALLS, DOCUMENT_WORDS = 100, 10_000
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
# These are timed in batches only, and Flan-T5 reads no long document.
SLOW = ("RoBERTa-base", "Flan-T5-base")


@contextmanager
def corrector_clock() -> Iterator[list[float]]:
    laps: list[float] = []
    verified = modeling.verified

    def clocked(*arguments: object) -> torch.Tensor:
        seconds, outputs = timed(verified, *arguments)
        laps.append(seconds)
        return outputs

    with patch.object(modeling, "verified", clocked):
        yield laps


def measure(name: str, rows: list[Row], warm_up: list[Row], text: str) -> list[str]:
    read = READERS[name]()
    read([(row.question, row.passage) for row in warm_up])
    pairs = [(row.question, row.passage) for row in rows]
    with corrector_clock() as laps:
        seconds, answers = timed(read, pairs)
    references = [[row.answer_text, *row.other_answers] for row in rows]
    f1 = AnswerF1().compute(predictions=answers, references=references)["answer_f1"]
    cells = [name, f"{f1:.1f}", f"{len(pairs) / seconds:.1f}", "", "", ""]
    if name not in SLOW:
        singles = [timed(read, [pair])[0] for pair in pairs[:SINGLE_CALLS]]
        documents = [timed(read, [(question, text)])[0] for question, _ in pairs[:3]]
        cells[3:5] = f"{1000 * median(singles):.1f} ms", f"{median(documents):.2f} s"
    cells[5] = f"{sum(laps) / seconds:.0%}" if laps else ""
    return cells


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("corpus")
    options.add_argument("--pairs", type=int, default=500)
    options.add_argument("--readers", nargs="+", choices=READERS, default=list(READERS))
    args = options.parse_args()
    rows = shuffled_rows(args.corpus)
    text = document(rows, DOCUMENT_WORDS)
    print("| Reader | Answer F1 | Pairs a second | One pair | 10,000 words | Corrector |")
    print("|---" * 6 + "|")
    for name in args.readers:
        print("|", " | ".join(measure(name, rows[: args.pairs], rows[-20:], text)), "|", flush=True)


if __name__ == "__main__":
    main()
