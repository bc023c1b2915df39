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


def command_line(pairs: list[dict[str, str]], count: int) -> float:
    """Answer a file of this many pairs, and return the peak memory."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pairs.jsonl")
        path.write_text("\n".join(map(json.dumps, islice(cycle(pairs), count))))
        return peak_megabytes([*EXTRACT, str(path)])


def time_interfaces(extractor: Extractor, pairs: list[dict[str, str]], turns: int) -> None:
    """They take turns, so that a slow minute of the machine does not fall on one alone."""
    answer = pipeline("question-aware-open-ie", model=BUNDLED_CHECKPOINT, device="cpu")
    interfaces = {
        "Extractor.stream": lambda: deque(extractor.stream(pairs), 0),
        "command line": lambda: command_line(pairs, len(pairs)),
        "pipeline": lambda: answer(pairs),
    }
    for _ in range(turns):
        for name, work in interfaces.items():
            print(f"{name}, {len(pairs):,} pairs: {timed(work)[0]:.1f} s", flush=True)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("corpus")
    options.add_argument("--pairs", type=int, default=5000)
    options.add_argument("--turns", type=int, default=2)
    options.add_argument("--memory-at", type=int, nargs="*", default=[2000, 20_000])
    args = options.parse_args()
    rows = shuffled_rows(args.corpus)
    pairs = [{"question": row.question, "context": row.passage} for row in rows]
    one = [*EXTRACT, "-q", rows[0].question, "-p", rows[0].passage]
    for name, command in (("importing a model class and spaCy", IMPORTS), ("one question", one)):
        print(f"{name}: {median(timed(peak_megabytes, command)[0] for _ in range(3)):.1f} s")
    # A child's peak starts from its parent's size, so these come before any model is loaded.
    for count in args.memory_at:
        print(f"command line, {count:,} pairs: {command_line(pairs, count):.0f} MB", flush=True)
    extractor = Extractor.from_pretrained(device="cpu")
    time_interfaces(extractor, pairs[: args.pairs], args.turns)
    for words in (10_000, 100_000):
        seconds, _ = timed(extractor.extract, rows[0].question, document(rows, words))
        print(f"{words:,} words: {seconds:.2f} s")


if __name__ == "__main__":
    main()
