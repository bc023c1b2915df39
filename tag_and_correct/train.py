"""`accelerate launch -m tag_and_correct.train --train_files FILE... --output_dir FOLDER`"""

import logging
import os
from collections.abc import Sequence

from .errors import exit_status
from .training.arguments import parse_arguments
from .training.run import train


def main(argv: Sequence[str] | None = None) -> int:
    logging.basicConfig(format="%(message)s")
    # Under a launcher, every process would say the same.
    is_first = os.environ.get("RANK", "0") == "0"
    logging.getLogger("tag_and_correct").setLevel(logging.INFO if is_first else logging.ERROR)
    return exit_status(lambda: train(*parse_arguments(argv)))


if __name__ == "__main__":
    raise SystemExit(main())
