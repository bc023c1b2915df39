"""Starts the `tag-and-correct` command. It is outside the package, whose import takes seconds."""

import signal


def main() -> int:
    # Until the command can catch Ctrl-C itself, that ends the process without a traceback.
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    from tag_and_correct import cli

    signal.signal(signal.SIGINT, handler)
    return cli.main()
