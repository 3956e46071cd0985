"""Write a starter config and a pandera schema that the table passes."""

import argparse
import json
import os
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from auditor._utils.files import STREAM, replacing, require_writable
from auditor._utils.text import printable
from auditor.cli import console
from auditor.cli.arguments import add_options, given
from auditor.cli.jobs import short_name
from auditor.config import CONFIG, PYPROJECT, READING, ROLES, find_configs, prepare
from auditor.errors import InputError

if TYPE_CHECKING:
    from auditor.table import Table

STARTER = """\
# Settings for `auditor check`. Flags take precedence, and paths are relative to this file.

# What `auditor check` audits when it is given no table.
{tables}

# The contract. A table that violates it fails. It is yours to tighten or loosen.
schema = {schema}

# default, strict, or a pack of your own. `auditor rules` shows what a pack asks for.
rules = "default"

# Columns to leave out. Only their names are published.
ignore = {ignore}

# Columns to leave out and describe by segment, such as churn or an earlier segmentation.
profile = {profile}
{others}
# Outputs, which are written whatever the verdict.
# json = "result.json"
# pdf = "report.pdf"
# junit = "junit.xml"
# markdown = "summary.md"
# segments = "segments.csv"

# An earlier JSON result to compare with. The strict pack fails if its segments are gone.
# baseline = "baseline.json"

# How each column was read. To overrule one, take away its # and give another kind: number,
# category, flag, date, key or text, or its levels in order, as in ["small", "medium", "large"].
[kinds]
{kinds}
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s TABLE [options]"
    parser.add_argument("source", metavar="TABLE", help="a good extract of the table")
    parser.add_argument(
        "--config",
        type=Path,
        default=CONFIG,
        metavar="FILE",
        help=f"where the settings go, with the schema beside them (default: {CONFIG})",
    )
    parser.add_argument("--force", action="store_true", help="replace files that exist")
    add_options(parser, "the roles of columns", ROLES)
    add_options(parser, "reading the table", READING)


def run(arguments: argparse.Namespace) -> int:
    source, config, values = arguments.source, arguments.config, given(arguments)
    request = prepare(source, values)
    schema = config.parent / f"{short_name(source, values)}.schema.yaml"
    if config.name == PYPROJECT.name:
        raise InputError(f"init writes a whole file, so it will not write {config}.")
    if config == CONFIG and PYPROJECT in find_configs():
        raise InputError(f"{PYPROJECT} already has settings. Name another file with --config.")
    for target in (config, schema):
        require_writable(target, request.inputs)
        if target.exists() and not arguments.force:
            raise InputError(f"{target} exists. Add --force to replace it.")

    with console.Progress(source) as progress:
        progress("reading the table")
        from auditor.table import read_table, starter_schema

        table = read_table(source, request.reading, seed=request.seed, **request.roles)
        contract = starter_schema(table)
    with replacing(config) as config_draft, replacing(schema) as schema_draft:
        schema_draft.write_text(contract, encoding="utf-8")
        config_draft.write_text(_starter(table, source, schema, values), encoding="utf-8")

    command = ["auditor", "check", *[STREAM] * (source == STREAM)]
    command += [] if config == CONFIG else ["--config", str(config)]
    lines = [
        f"Wrote {config}: the settings, and how each column is read.",
        f"Wrote {schema}: the contract that every later extract must meet.",
        f"Look them over, then run: {shlex.join(command)}",
    ]
    console.emit("\n".join(map(printable, lines)), sys.stdout)
    return 0


def _starter(table: "Table", source: str, schema: Path, values: Mapping[str, Any]) -> str:
    from auditor.table import IGNORED

    kinds = values.get("kinds", {})
    lines = [f"{_toml(name)} = {_toml(kind)}" for name, kind in kinds.items()]
    for column in table.columns:
        if column.reason == IGNORED:
            continue
        if column.name not in kinds and column.split_from is None:
            remark = "" if column.used else f"  # left out: {printable(column.reason or '')}"
            lines.append(f"# {_toml(column.name)} = {_toml(column.kind)}{remark}")
    others = [
        f"\n# {option.help[0].upper()}{option.help[1:]}.\n{key} = {_toml(values[key])}\n"
        for key, option in (ROLES | READING).items()
        if key in values and key not in ("ignore", "profile", "kinds")
    ]
    try:
        path = Path(os.path.relpath(source, schema.parent)).as_posix()
    except ValueError:  # on Windows, no relative path leads to another drive
        path = Path(source).absolute().as_posix()
    path = source if "connection_env" in values else path
    return STARTER.format(
        tables='# tables = ["data.csv"]' if source == STREAM else f"tables = {_toml([path])}",
        schema=_toml(schema.name),
        ignore=_toml(values.get("ignore", [])),
        profile=_toml(values.get("profile", [])),
        others="".join(others),
        kinds="\n".join(lines),
    )


def _toml(value: Any) -> str:
    # JSON's strings, numbers and lists are TOML too, except that TOML forbids a bare DEL.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
