"""Measure the "no answer" and sentence heads of the bundled checkpoint on a SQuAD file.

python benchmarks/heads.py squad/dev-v1.1.json
"""

import argparse
from random import Random

import torch

from tag_and_correct import Extractor
from tag_and_correct.data.corpora import read_corpus
from tag_and_correct.data.rows import Row
from tag_and_correct.evaluation.scoring import score_rows
from tag_and_correct.training.targets import Targets
from tag_and_correct.training.threshold import with_other_paragraphs


@torch.inference_mode()
def best_sentence_is_right(extractor: Extractor, rows: list[Row]) -> list[float]:
    """For each sentence head, how often its best sentence holds the answer, in percent."""
    targets, hits = Targets(extractor.processor), []
    for row in rows:
        batch = targets.collate([targets.encode(row, Random(0))])
        best = extractor.model(**batch).sentence_logits[0].argmax(-1)
        hits.append(batch["sentence_labels"][0, best])
    return (100 * torch.stack(hits).float().mean(0)).tolist()


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("corpus")
    options.add_argument("--questions", type=int, default=1000)
    args = options.parse_args()
    rows = [row for row in read_corpus(args.corpus) if isinstance(row, Row) and row.answer]
    sample = Random(0).sample(rows, args.questions)
    extractor = Extractor.from_pretrained(device="cpu")
    scores = score_rows(extractor, with_other_paragraphs(sample))
    print("answered: {answered:.1f}%  declined: {declined:.1f}%  of {rows} rows".format(**scores))
    layers = extractor.model.config.sentence_head_layers
    for layer, share in zip(layers, best_sentence_is_right(extractor, sample), strict=True):
        print(f"best sentence after layer {layer}: {share:.1f}%")


if __name__ == "__main__":
    main()
