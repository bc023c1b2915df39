"""Time each way of calling the bundled checkpoint, and measure how time and memory grow.

python benchmarks/interfaces.py squad/dev-v1.1.json
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import deque
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from timing import document, shuffled_rows, timed
from transformers import pipeline

from tag_and_correct import BUNDLED_CHECKPOINT, Extractor

EXTRACT = [sys.executable, "-m", "tag_and_correct", "extract"]
IMPORTS = [sys.executable, "-c", "from transformers import BertModel; import spacy"]


def peak_megabytes(command: list[str]) -> float:
    """Run a command to its end. Linux counts in kilobytes."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return usage.ru_maxrss / 1024


def time_command_line(pairs: list[dict[str, str]], counts: list[int]) -> None:
    one = [*EXTRACT, "-q", pairs[0]["question"], "-p", pairs[0]["context"]]
    for name, command in (("importing a model class and spaCy", IMPORTS), ("one question", one)):
        print(f"{name}: {median(timed(peak_megabytes, command)[0] for _ in range(3)):.1f} s")
    with tempfile.TemporaryDirectory() as folder:
        for count in counts:
            path = Path(folder, "pairs.jsonl")
            path.write_text("\n".join(map(json.dumps, islice(cycle(pairs), count))))
            seconds, peak = timed(peak_megabytes, [*EXTRACT, str(path)])
            print(f"command line, {count:,} pairs: {seconds:.1f} s, {peak:.0f} MB", flush=True)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("corpus")
    options.add_argument("--pairs", type=int, default=5000)
    options.add_argument("--memory-at", type=int, nargs="*", default=[2000, 20_000])
    args = options.parse_args()
    rows = shuffled_rows(args.corpus)
    pairs = [{"question": row.question, "context": row.passage} for row in rows]
    # A child's peak starts from its parent's size, so these come before any model is loaded.
    time_command_line(pairs, sorted({args.pairs, *args.memory_at}))
    extractor = Extractor.from_pretrained(device="cpu")
    seconds, _ = timed(deque, extractor.stream(pairs[: args.pairs]), 0)
    print(f"Extractor.stream, {args.pairs:,} pairs: {seconds:.1f} s")
    for words in (10_000, 100_000):
        seconds, _ = timed(extractor.extract, rows[0].question, document(rows, words))
        print(f"{words:,} words: {seconds:.2f} s")
    answer = pipeline("question-aware-open-ie", model=BUNDLED_CHECKPOINT, device="cpu")
    print(f"pipeline, {args.pairs:,} pairs: {timed(answer, pairs[: args.pairs])[0]:.1f} s")


if __name__ == "__main__":
    main()
