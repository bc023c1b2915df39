"""The report, in Markdown, from the saved predictions alone."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from tag_and_correct.data.rows import Row
from tag_and_correct.evaluation.metrics import BLEU_PARTS, TupleBleu

from .bootstrap import interval, resampled_bleu
from .folder import Folder, Result
from .settings import EXTRACTIVE, FULL_MODEL, FULL_SIZE, SYSTEMS

# Table 3, on WebAssertions. The extractive method's figure is from section 4.3.
PAPER = {
    "Seq2Seq": [31.85],
    "Seq2Ast": [35.76],
    "Tagging only": [55.60, 51.61, 57.19, 46.62],
    FULL_MODEL: [59.32, 63.40, 67.50, 61.01],
    "without question": [56.71, 63.02, 64.03, 56.89],
    "without semantic tags": [58.78, 62.61, 66.36, 59.72],
    EXTRACTIVE: [72.27],
}
_TITLES = ["Answer BLEU-4", "Subject BLEU-1", "Predicate BLEU-1", "Arguments BLEU-1"]


def report(folder: Folder) -> str:
    rows = folder.test_rows
    results = {system: result for system in SYSTEMS if (result := folder.result(system))}
    missing = [system for system in SYSTEMS if system not in results]
    full_size = results.pop(FULL_SIZE, None)
    parts = [
        f"{len(rows):,} test rows on {len({row.passage for row in rows}):,} passages."
        " Brackets hold 95% bootstrap intervals.",
        *_tables(results, rows),
        *([_full_size(full_size, rows[0])] if full_size else []),
        *([f"Not run yet: {', '.join(missing)}."] if missing else []),
    ]
    return "\n\n".join(parts)


def _tables(results: dict[str, Result], rows: Sequence[Row]) -> list[str]:
    references = [list(row.fields or ()) for row in rows]
    scores, resampled = {}, {}
    for system, result in results.items():
        scores[system] = TupleBleu().compute(
            predictions=result["predictions"], references=references
        )
        resampled[system] = resampled_bleu(result["predictions"], rows)
    figures = [["System", *(cell for title in _TITLES for cell in (title, "Paper"))]]
    gaps = [["System", "Parameters", "Steps", f"BLEU-4 less that of {FULL_MODEL}", "Paper"]]
    for system, result in results.items():
        figures.append([system])
        for column, published in zip_longest(BLEU_PARTS, PAPER.get(system, ())):
            low, high = interval(resampled[system][column])
            figures[-1].append(f"{scores[system][column]:.1f} [{low:.1f}, {high:.1f}]")
            figures[-1].append(f"{published:.2f}" if published else "")
        size = [f"{result[key]:,}" if key in result else "" for key in ("parameters", "steps")]
        gaps.append([system, *size, "", ""])
        if FULL_MODEL in results and system != FULL_MODEL:
            gap = scores[system]["bleu"] - scores[FULL_MODEL]["bleu"]
            low, high = interval(resampled[system]["bleu"] - resampled[FULL_MODEL]["bleu"])
            gaps[-1][-2] = f"{gap:+.1f} [{low:+.1f}, {high:+.1f}]"
            if system in PAPER:
                gaps[-1][-1] = f"{PAPER[system][0] - PAPER[FULL_MODEL][0]:+.2f}"
    return [_markdown(*figures), _markdown(*gaps)]


def _markdown(header: list[str], *lines: Iterable[str]) -> str:
    return "\n".join(f"| {' | '.join(line)} |" for line in (header, ["---"] * len(header), *lines))


def _full_size(result: Result, row: Row) -> str:
    losses = ", ".join(f"{loss:.1f} at step {step}" for step, loss in result["losses"])
    return (
        f"The full-size `paper` preset ({result['parameters']:,} parameters,"
        f" {result['vocab_size']:,} tokens) had a loss of {losses}."
        f" For `{row.question}` it then wrote `({'; '.join(result['predictions'][0])})`."
    )
