"""Teach the bundled model a workshop's terse log entries: `python run.py [OUTPUT_FOLDER]`.

The entries are made up from three patterns, and have tuples but no short answers. Those for
validation have other machines, parts, faults and people. The same run from a shell:

    accelerate launch -m tag_and_correct.train --train_files train.csv \\
        --validation_files validation.csv --output_dir runs/workshop
"""

import sys
from pathlib import Path

from tag_and_correct import Extractor, train

here = Path(__file__).parent
output = sys.argv[1] if len(sys.argv) > 1 else "runs/workshop"
options = {
    "--train_files": here / "train.csv",
    "--validation_files": here / "validation.csv",
    "--output_dir": output,
}
if status := train.main([str(part) for option in options.items() for part in option]):
    sys.exit(status)

before, after = Extractor.from_pretrained(), Extractor.from_pretrained(output)
run = after.model.config.training_run
scores = (run[when]["validation"]["bleu"] for when in ("scores_before", "scores"))
print("BLEU on the validation rows: {} -> {}".format(*scores))

entry = "Grinder B7: spindle realigned, Achebe, 9 May, down 5 hours, cause cracked housing."
for name, extractor in {"before": before, "after": after}.items():
    print(f"{name:>6}:", *extractor.extract("who realigned the spindle", entry, threshold=0))
