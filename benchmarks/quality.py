"""What `evaluate` does not measure: declining, calibration, long documents and the fast path.

python benchmarks/quality.py DATA squad-dev.jsonl [PART...]

DATA is the data folder, and the rows are those that `derive` makes of SQuAD dev.
"""

import argparse
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import torch
from timing import shuffled_rows

from tag_and_correct import BUNDLED_CHECKPOINT, Assertion, Extractor
from tag_and_correct.data.rows import Row
from tag_and_correct.evaluation.metrics import answer_words, word_f1
from tag_and_correct.evaluation.scoring import predict, score_rows
from tag_and_correct.model.text import PRONOUNS
from tag_and_correct.training.calibration import with_other_paragraphs

QUESTIONS, DOCUMENTS, DOCUMENT_WORDS = 2000, 150, 5000


def f1(row: Row, fact: Assertion | None) -> float:
    said = answer_words(str(fact.answer)) if fact and row.answer else []
    return max(word_f1(said, answer_words(text)) for text in (row.answer_text, *row.other_answers))


def scores(facts: Iterable[Assertion | None]) -> np.ndarray:
    return np.array([fact.score if fact else 0.0 for fact in facts])


def strangers(row: Row, rows: Sequence[Row], rng: Random, words: int) -> list[str]:
    """Paragraphs of other articles that lack the answer, of at least this many words in all."""
    found: list[str] = []
    while words > 0:
        other = rng.choice(rows)
        if other.article != row.article and row.answer_text.lower() not in other.passage.lower():
            found.append(other.passage)
            words -= len(other.passage.split())
    return found


def declining(extractor: Extractor, rows: list[Row], data: Path) -> None:
    trials = with_other_paragraphs(rows[:QUESTIONS])
    facts = predict(extractor, [replace(t.row, passage=t.passages[0]) for t in trials])
    own, score = np.array([trial.answerable for trial in trials]), scores(facts)
    right = own & np.array([f1(t.row, fact) >= 0.5 for t, fact in zip(trials, facts, strict=True)])
    given = score >= extractor.model.config.threshold
    bins = np.minimum(score * 10, 9).astype(int)
    error = np.abs(np.bincount(bins, weights=score - right)).sum() / len(score)
    print(f"{own.sum()} questions: answered {given[own].mean():.1%} with their own paragraph,")
    print(f"declined {1 - given[~own].mean():.1%} with another; calibration error {error:.3f}")


def documents(extractor: Extractor, rows: list[Row], data: Path) -> None:
    rng = Random(0)
    # A short answer such as `two` stands in so many paragraphs that few are left to choose from.
    asked = [row for row in rows if len(row.answer_text) > 2][:DOCUMENTS]
    others = [strangers(row, rows, rng, DOCUMENT_WORDS) for row in asked]
    for name, join in (("ten passages", lambda ps: ps[:10]), ("a document", "\n\n".join)):
        results = extractor.stream(
            (r.question, join(p)) for r, p in zip(asked, others, strict=True)
        )
        print(f"declined with {name} and no answer: {np.mean([not r for r in results]):.1%}")
    buried = []
    for row, passages in zip(asked, others, strict=True):
        passages.insert(rng.randint(0, len(passages)), row.passage)
        buried.append(replace(row, passage="\n\n".join(passages)))
    for name, version in (("alone", asked), ("buried", buried)):
        facts = predict(extractor, version)
        given = np.mean(scores(facts) >= extractor.model.config.threshold)
        print(f"{name}: F1 {100 * np.mean(list(map(f1, asked, facts))):.1f}, answered {given:.1%}")


def unanswerable(extractor: Extractor, rows: list[Row], data: Path) -> None:
    squad2, qed, nq = (
        shuffled_rows(str(next(data.glob(f"{name}*"))))
        for name in ("squad/dev-v2.0", "qed/dev", "unanswerable/nq-dev")
    )
    results = extractor.stream((row.question, row.passage) for row in squad2)
    marks = np.array(
        [
            f1(row, facts[0]) if facts else float(not row.answerable)
            for row, facts in zip(squad2, results, strict=True)
        ]
    )
    has = np.array([row.answerable for row in squad2])
    parts = (100 * part.mean() for part in (marks, marks[has], marks[~has]))
    print("SQuAD 2.0 F1 {:.1f}: with an answer {:.1f}, without {:.1f}".format(*parts))
    with_answer, without = (scores(predict(extractor, part)) for part in (qed, nq))
    gaps = np.sign(with_answer[:, None] - without)
    print(f"AUROC, {len(qed)} QED queries against {len(nq)} of NQ: {(gaps.mean() + 1) / 2:.3f}")


def fast_path(extractor: Extractor, rows: list[Row], data: Path) -> None:
    exact = Extractor.from_pretrained(extractor.model.name_or_path, dtype=torch.float32)
    exact.model.config.sentence_cuts = ()
    for name, reader in (("default", extractor), ("float32, nothing dropped", exact)):
        found = score_rows(reader, rows[:QUESTIONS])
        print(f"{name}: answer F1 {found['answer_f1']:.2f}, BLEU {found['bleu']:.2f}")


def pronouns(extractor: Extractor, rows: list[Row], data: Path) -> None:
    """Prints 50 pronoun subjects of each set, to be judged."""
    for part in (rows[:QUESTIONS], shuffled_rows(str(next(data.glob("qed/dev*"))))):
        pairs = zip(part, extractor.stream((r.question, r.passage) for r in part), strict=True)
        found = [(row, f[0]) for row, f in pairs if f and f[0].subject.text.lower() in PRONOUNS]
        for row, fact in found[:50]:
            before = row.passage[: fact.subject.spans[0][0]][-300:]
            print(f"{row.question} | {before} | {fact} | {fact.subject.refers_to or '-'}")
        print(f"given for {sum(bool(fact.subject.refers_to) for _, fact in found[:50])} of 50")


PARTS: dict[str, Callable[[Extractor, list[Row], Path], None]] = {
    part.__name__: part for part in (declining, documents, unanswerable, fast_path, pronouns)
}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("rows")
    options.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
    options.add_argument("--model", default=BUNDLED_CHECKPOINT)
    args = options.parse_args()
    extractor, rows = Extractor.from_pretrained(args.model), shuffled_rows(args.rows)
    for name in args.parts or PARTS:
        PARTS[name](extractor, rows, args.data)


if __name__ == "__main__":
    main()
