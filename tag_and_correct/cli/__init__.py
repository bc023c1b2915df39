"""The `tag-and-correct` command."""

import argparse
from collections.abc import Sequence
from typing import NoReturn

from .. import __version__
from ..errors import exit_status
from . import demo, derive, evaluate, extract, keywords


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="tag-and-correct", description="Find the fact that answers a question.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (extract, keywords, derive, evaluate, demo):
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    args = parser.parse_args(argv)
    return exit_status(lambda: args.run(args))
