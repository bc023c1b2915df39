"""Answer F1 with and without keyword features, on the rows that training held out.

python benchmarks/keyword_features.py squad.jsonl qed.jsonl
"""

import argparse

import numpy as np
from quality import f1
from timing import shuffled_rows

from tag_and_correct import Extractor
from tag_and_correct.evaluation.scoring import predict
from tag_and_correct.training.corpus import is_validation


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("files", nargs="+", help="the recipe's derived rows")
    files = options.parse_args().files
    rows = [row for path in files for row in shuffled_rows(path) if is_validation(row, 0.03)]
    without, given = (
        100 * np.array(list(map(f1, rows, predict(Extractor.from_pretrained(keywords=on), rows))))
        for on in (False, True)
    )
    gain = given - without
    margin = 1.96 * gain.std() / len(rows) ** 0.5
    print(f"{len(rows)} rows: {without.mean():.2f} without, {given.mean():.2f} with")
    print(f"gain {gain.mean():.2f} ± {margin:.2f} (95%, paired)")


if __name__ == "__main__":
    main()
