"""`accelerate launch -m tag_and_correct.train --train_files FILE... --output_dir FOLDER`"""

import logging
from collections.abc import Sequence

from .errors import exit_status
from .training.arguments import parse_arguments
from .training.run import train


def main(argv: Sequence[str] | None = None) -> int:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("tag_and_correct").setLevel(logging.INFO)
    return exit_status(lambda: train(*parse_arguments(argv)))


if __name__ == "__main__":
    raise SystemExit(main())
