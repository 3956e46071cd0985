"""Print the segments of a stored result as one CASE expression."""

import argparse
import sys

from auditor.cli import console
from auditor.cli.arguments import add_stored_slices


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("result", metavar="RESULT.json", help="from auditor check --json")
    parser.add_argument(
        "--dialect",
        default="duckdb",
        metavar="NAME",
        help="duckdb (the default), postgres, spark, bigquery, snowflake, or another of sqlglot's",
    )
    add_stored_slices(parser, "the slices that the result holds, in place of the segments")


def run(arguments: argparse.Namespace) -> int:
    from auditor.keeping import fidelity_sentence
    from auditor.stored import load

    result, slices = load(arguments.result), arguments.stored_slices
    # As bytes, since a level that the terminal's encoding lacks must not be escaped in a query.
    console.emit(f"{result.sql(arguments.dialect, slices=slices)}\n".encode(), sys.stdout)
    model = result.model_of(slices)
    if model.count > 1:
        console.notify(fidelity_sentence(model))
    else:
        console.notify("The audit found no groups, so every row is in segment 0.")
    return 0
