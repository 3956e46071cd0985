"""Turns the declared options into flags, and the flags that were given into config keys."""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from auditor.cli import console
from auditor.config import OPTIONS, Config, Option, chosen, flag, load_config
from auditor.errors import InputError


def _count_or_word(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


PARSERS: dict[Any, Any] = {int: int, float: float, list[float]: float, int | str: _count_or_word}


def add_options(
    parser: argparse.ArgumentParser,
    title: str,
    options: Mapping[str, Option],
    description: str | None = None,
) -> None:
    group = parser.add_argument_group(title, description)
    for key, option in options.items():
        group.add_argument(
            flag(key),
            dest=key,
            action="append" if option.singular else "store",
            type=PARSERS.get(option.type, str),
            metavar=option.metavar,
            help=option.help,
        )


def given(arguments: argparse.Namespace) -> dict[str, Any]:
    values = chosen(vars(arguments), OPTIONS)
    if "kinds" in values:
        values["kinds"] = dict(map(_kind, values["kinds"]))
    if "names" in values:
        # A built name may hold "=", as a level such as ">=50K" does.
        values["names"] = dict(_pair("names", text.rpartition("=")) for text in values["names"])
    if "sets" in values:
        pairs = (_pair("sets", text.partition("=")) for text in values["sets"])
        values["sets"] = {name: patterns.split(",") for name, patterns in pairs}
    return values


def _pair(key: str, parts: tuple[str, str, str]) -> tuple[str, str]:
    if not all(parts):
        raise InputError(f"{flag(key)} takes {OPTIONS[key].metavar}, not {''.join(parts)!r}.")
    return parts[0], parts[2]


def _kind(text: str) -> tuple[str, str | list[str]]:
    column, equals, kind = text.partition("=") if "," in text else text.rpartition("=")
    if not (column and equals and kind):
        raise InputError(f"--kind takes COLUMN=KIND, such as zip=category, not {text!r}.")
    return column, kind.split(",") if "," in kind else kind


def add_stored_slices(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument(
        "--slices",
        dest="stored_slices",
        type=lambda word: int(word) if word.isdecimal() else word,
        metavar="K|auto",
        help=meaning,
    )


def add_config(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--config",
        type=Path,
        metavar="FILE",
        help="settings (default: auditor.toml, or [tool.auditor] in pyproject.toml, if here)",
    )
    choice.add_argument("--no-config", action="store_true", help="read no settings file")


def configured(arguments: argparse.Namespace) -> Config:
    config = Config() if arguments.no_config else load_config(arguments.config)
    if config.path and not arguments.config:
        console.notify(f"Using the settings in {config.path}.")
    return config
