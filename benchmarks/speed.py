"""Time each way of calling the bundled checkpoint, from strings to results.

python benchmarks/speed.py squad/dev-v1.1.json
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from random import Random
from statistics import fmean, median
from typing import TypeVar

import torch

from tag_and_correct import Extractor
from tag_and_correct.data.corpora import read_corpus
from tag_and_correct.data.rows import Row

COMMAND = [sys.executable, "-m", "tag_and_correct", "extract"]
T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def time_extractor(dtype: torch.dtype, pairs: list[dict[str, str]], words: list[str]) -> None:
    extractor = Extractor.from_pretrained(device="cpu", dtype=dtype)
    seconds, batched = timed(lambda: list(extractor.stream(pairs)))
    singles = [timed(lambda pair=pair: extractor.extract(**pair)) for pair in pairs]
    same = fmean(
        list(map(str, one)) == list(map(str, other))
        for one, (_, other) in zip(batched, singles, strict=True)
    )
    print(f"{dtype}\n  stream: {len(pairs) / seconds:.1f} pairs/s")
    print(f"  extract: {1000 * median(seconds for seconds, _ in singles):.0f} ms (median)")
    print(f"  same tuples both ways: {same:.1%}")
    for count in (10_000, 100_000):
        document = " ".join(words[:count])
        seconds, _ = timed(lambda text=document: extractor.extract(pairs[0]["question"], text))
        print(f"  {count:,} words: {seconds:.1f} s")


def time_command_line(pairs: list[dict[str, str]]) -> None:
    for count in (1, len(pairs)):
        lines = "\n".join(map(json.dumps, pairs[:count])).encode()
        seconds, _ = timed(lambda text=lines: subprocess.check_output([*COMMAND, "-"], input=text))
        print(f"command line, {count} rows: {seconds:.1f} s")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("corpus")
    options.add_argument("--pairs", type=int, default=1000)
    args = options.parse_args()
    rows = [row for row in read_corpus(args.corpus) if isinstance(row, Row)]
    sample = Random(0).sample(rows, args.pairs)
    pairs = [{"question": row.question, "passage": row.passage} for row in sample]
    words = " ".join(dict.fromkeys(row.passage for row in rows)).split()
    for dtype in (torch.float32, torch.bfloat16):
        time_extractor(dtype, pairs, words)
    time_command_line(pairs)


if __name__ == "__main__":
    main()
