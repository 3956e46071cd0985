"""The command line. Nothing heavy is imported until a command runs."""

import argparse
from collections.abc import Sequence
from types import ModuleType

from auditor import __version__
from auditor.cli import assign, check, console, init, rfm, rules, sql
from auditor.config import require_known
from auditor.errors import InputError

#: Each has a docstring, `add_arguments(parser)` and `run(arguments) -> int`.
COMMANDS: dict[str, ModuleType] = {
    "check": check,
    "assign": assign,
    "sql": sql,
    "init": init,
    "rules": rules,
    "rfm": rfm,
}

EXIT_STATUS = (
    "exit status: 0 pass, 1 fail, 2 bad usage or unreadable input, 3 internal error, 4 inconclusive"
)


def main(argv: Sequence[str] | None = None) -> int:
    console.reopen_closed_streams()
    with console.stopping_cleanly(), console.collecting_seldom():
        try:
            arguments = parse(argv)
            status: int = COMMANDS[arguments.command].run(arguments)
        except Exception as error:
            return console.report_error(error)
    return status


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="auditor",
        description="Tells whether a table really contains groups.",
        epilog=EXIT_STATUS,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"auditor {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in COMMANDS.items():
        summary = (module.__doc__ or "").partition("\n")[0]
        module.add_arguments(
            commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        )
    commands.choices["check"].epilog = EXIT_STATUS

    arguments, extra = parser.parse_known_args(argv)
    if extra:
        where = f"auditor {arguments.command}"
        flags = commands.choices[arguments.command]._option_string_actions
        for word in extra:
            if word.startswith("--"):
                require_known(word.partition("=")[0], flags, "option", where)
        if "tables" not in arguments or any(word.startswith("-") for word in extra):
            raise InputError(f"{where} does not take {' '.join(extra)}.")
        # argparse stops collecting tables at the first option.
        arguments.tables += extra
    return arguments
