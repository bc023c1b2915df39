"""Run the systems that have no predictions in the folder yet, then print the paper's Table 3."""

import argparse
import logging
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

from tag_and_correct.errors import exit_status

from . import systems
from .folder import Folder, Result
from .settings import BUNDLED, FROM_SCRATCH, FULL_SIZE, SYSTEMS, Settings
from .table import report


def main(argv: Sequence[str] | None = None) -> int:
    logging.basicConfig(format="%(message)s")
    logging.getLogger(__package__).setLevel(logging.INFO)
    return exit_status(lambda: _compare(_parser().parse_args(argv)))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks.comparison", description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="keeps the settings, the rows and the predictions")
    add("--files", nargs="+", default=(), help="rows with tuples: derived, or WebAssertions")
    add("--test-files", nargs="+", default=(), help="instead of holding out 3%% of --files")
    add("--systems", nargs="*", choices=SYSTEMS, default=SYSTEMS, help="none: only the table")
    add("--workers", type=int, default=1, help="processes that encode the rows")
    add("--parser", default="en_core_web_trf", help="Extractive's spaCy pipeline")
    add("--parse-cache", type=Path, help="as for derive (default: in the folder)")
    add("--ranker", default="cross-encoder/ms-marco-MiniLM-L12-v2", help="Extractive's ranker")
    for setting in fields(Settings):
        explanation = f"{setting.metadata['help']} (default: {setting.default})"
        add(f"--{setting.name.replace('_', '-')}", type=setting.type, help=explanation)
    return parser


def _compare(args: argparse.Namespace) -> None:
    settings = {setting.name: getattr(args, setting.name) for setting in fields(Settings)}
    given = {name: value for name, value in settings.items() if value is not None}
    folder = Folder(args.folder, args.files, args.test_files, **given)
    for system in args.systems:
        if not folder.result(system):
            folder.save(system, _run(system, folder, args))
    print(report(folder))


def _run(system: str, folder: Folder, args: argparse.Namespace) -> Result:
    if system in FROM_SCRATCH:
        return systems.from_scratch(system, folder, args.workers)
    if system in BUNDLED:
        return systems.bundled(system, folder)
    if system == FULL_SIZE:
        return systems.full_size(folder, args.workers)
    # Training runs on machines without spaCy.
    from tag_and_correct.data.parsing import CachedParser

    from .extractive import cross_encoder, extract

    parser = CachedParser(args.parser, args.parse_cache or folder.path / "parses")
    return {"predictions": extract(folder.test_rows, parser, cross_encoder(args.ranker))}


if __name__ == "__main__":
    raise SystemExit(main())
