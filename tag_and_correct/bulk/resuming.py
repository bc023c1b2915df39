"""Going on where a killed run stopped."""

import csv
import os
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from .formats import Resumable
from .jobs import Job


def skip_finished(path: Path, style: Resumable, jobs: Iterator[Job]) -> Iterator[Job]:
    """Take from `jobs` those that the output has, and then cut off its unfinished end.

    The output is left alone unless all its rows are the input's first rows, in order.
    """
    kept = 0
    with path.open("rb") as file:
        try:
            for number, (key, end) in enumerate(style.finished(file), 1):
                job = next(jobs, None)
                if job is None or style.key(job) != key:
                    raise InputError(f"cannot resume {path}: its row {number} is not the input's")
                kept = end
                yield job
        except InputError:
            raise
        except (ValueError, RecursionError, csv.Error):
            raise InputError(f"cannot resume {path}: it is not results in this format") from None
    os.truncate(path, kept)
