"""The `shiftproof` command. Subcommands import their libraries only when they run."""

import argparse
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from shiftproof.errors import InputError, one_line_errors

COMMANDS = {
    "run": "run the bundled workflow in the current folder",
    "risk": "exact excess risk of a binning estimator",
    "advise": "which model to use, and which rows to collect",
    "certify": "bound a classifier's error on shifted, unlabelled rows",
}
"""Each is a module of this package, with `add_arguments(parser)` and `run(args) -> exit code`."""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser(prog="shiftproof", description="Learning under distribution shift.")
    parser.add_argument(
        "command",
        choices=COMMANDS,
        help="; ".join(f"{name}: {purpose}" for name, purpose in COMMANDS.items()),
    )
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="see `shiftproof COMMAND -h`")
    with one_line_errors():
        chosen = parser.parse_args(argv)
        command = import_module(f"shiftproof.cli.{chosen.command}")
        options = Parser(prog=f"shiftproof {chosen.command}", description=command.__doc__)
        command.add_arguments(options)
        if chosen.command == "run" and not {"-h", "--help"} & set(chosen.arguments):
            return int(command.run(argparse.Namespace(passed_on=chosen.arguments)))
        return int(command.run(options.parse_args(chosen.arguments)))
