"""The error that users can mend themselves, and how a command reports it."""

import os
import sys
from collections.abc import Callable

from .render import printable


class InputError(ValueError):
    """A question, passage, file or model path that cannot be used. The message is one line."""


def exit_status(command: Callable[[], object]) -> int:
    """Run a command, turning what is no fault of the program into one line and a status."""
    try:
        command()
        sys.stdout.flush()
    except BrokenPipeError:
        # Python would flush, and fail, once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (InputError, OSError, EOFError) as error:
        print(f"tag-and-correct: {printable(str(error))}", file=sys.stderr)
        return 1
    except MemoryError:
        print("tag-and-correct: out of memory", file=sys.stderr)
        return 1
    return 0
