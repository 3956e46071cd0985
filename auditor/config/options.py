"""Every option of an audit, declared once for the command line, the config file and Python."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Option(NamedTuple):
    #: The type of its value in a config file.
    type: Any
    metavar: str
    help: str
    #: The flag, where it is not simply the key. Such a flag is given once for each entry.
    singular: str | None = None


ROLES = {
    "columns": Option(
        list[str],
        "PATTERN",
        "use only the columns with this name or pattern, such as 'spend_*'; may be repeated",
        "columns",
    ),
    "ignore": Option(
        list[str],
        "COLUMN",
        "leave a column out, and publish only its name; may be repeated",
        "ignore",
    ),
    "profile": Option(
        list[str],
        "COLUMN",
        "leave a column out, and describe it by segment; may be repeated",
        "profile",
    ),
    "key": Option(str, "COLUMN", "the unique column that the segments file joins on"),
    "labels": Option(str, "COLUMN", "known classes to compare the segments with; never an input"),
    "entity": Option(str, "COLUMN", "the key that several rows of one customer or device share"),
}

AUDIT = {
    "rules": Option(str, "PACK|FILE", "default, strict, paper, or a TOML file of your own"),
    "schema": Option(str, "FILE", "a pandera YAML schema that every row must meet"),
    **ROLES,
    "baseline": Option(str, "RESULT.json", "an earlier result to compare with"),
    "fail_on": Option(str, "error|warning", "the least severity that fails (default: error)"),
    "seed": Option(int, "N", "seed of every random draw (default: 0)"),
    "cutoffs": Option(list[float], "X", "a fixed similarity cut-off; may be repeated", "cutoff"),
    "smallest_segment": Option(float, "SHARE", "the least share of the rows in a segment"),
    "max_segments": Option(int, "K", "merge the segments until there are at most K"),
    "slices": Option(
        int | str, "K|auto", "describe K slices of any table, and add them to the segments file"
    ),
    "names": Option(
        dict[str, str],
        "SEGMENT=NAME",
        "your own name for the segment with this number or built name; may be repeated",
        "name",
    ),
    "sets": Option(
        dict[str, list[str]],
        "NAME=PATTERN,...",
        "also audit this set of columns, and compare the sets; may be repeated",
        "set",
    ),
}

READING = {
    "separator": Option(str, "CHARACTER", "what stands between cells: one character, or tab"),
    "encoding": Option(str, "NAME", "the text encoding, such as utf-8 or cp1252"),
    "sheet": Option(str, "NAME", "the sheet of a workbook"),
    "table": Option(str, "NAME", "the table of a DuckDB database"),
    "connection_env": Option(
        str, "VARIABLE", "read TABLE from the database whose URL this environment variable holds"
    ),
    "decimal": Option(str, "MARK", "the decimal mark: . or ,"),
    "date_order": Option(str, "dmy|mdy", "whether 01/02/2024 has the day or the month first"),
    "header_row": Option(int, "N", "the row with the column names, from 1; 0 if there is none"),
    "footer_rows": Option(int, "N", "how many last rows are totals or notes; 0 if none is"),
    "kinds": Option(
        dict[str, str | list[str | float]],
        "COLUMN=KIND",
        "set a column's kind, such as zip=category, or its ordered levels, such as "
        "size=small,medium,large; may be repeated",
        "kind",
    ),
}

OUTPUTS = {
    "pdf": Option(str, "FILE", "a report for people"),
    "html": Option(str, "FILE", "the same report as one web page"),
    "json": Option(str, "FILE", "the whole result, for programs and as a later baseline"),
    "junit": Option(str, "FILE", "one test case for each rule"),
    "markdown": Option(str, "FILE", "a summary for a pull request or a job page"),
    "segments": Option(str, "FILE", "every row's key and segment, as CSV, TSV or Parquet"),
}

STYLE = {
    "title": Option(str, "TEXT", "the title of the report"),
    "logo": Option(str, "FILE", "an image for its first page"),
    "templates": Option(str, "FOLDER", "templates that replace the shipped ones of the same name"),
}

OPTIONS = AUDIT | READING | OUTPUTS | STYLE
SHAPE = {key: option.type for key, option in OPTIONS.items()}


def flag(key: str) -> str:
    return "--" + (OPTIONS[key].singular or key).replace("_", "-")


def chosen(values: Mapping[str, Any], group: Mapping[str, Option]) -> dict[str, Any]:
    """The values of one group of options that were given."""
    return {key: values[key] for key in group if values.get(key) is not None}
