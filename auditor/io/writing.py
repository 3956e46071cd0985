"""Streams rows to a file."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
import pyarrow.parquet as pq

from auditor.errors import InputError
from auditor.io.cells import is_text, plain

SEPARATORS = {".csv": ",", ".tsv": "\t"}
SUFFIXES = (*SEPARATORS, ".parquet")

# A spreadsheet runs a cell that starts with one of these, unless it is a plain number.
_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"  # noqa: RUF001
_PLAIN_NUMBER = r"^[-+]?\d+(\.\d+)?$"
_PLAIN_INTEGER = r"^(0|-?[1-9]\d{0,17})$"


def is_text_file(suffix: str) -> bool:
    return suffix.lower() in SEPARATORS


def write_rows(batches: Iterable[pd.DataFrame], path: Path, suffix: str) -> None:
    """Writes frames with the same columns to `path`, in the format that `suffix` names."""
    suffix = suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"Rows can be written as {', '.join(SUFFIXES)}, not as {suffix!r}.")
    tables: Iterator[pa.Table] = map(_to_arrow, batches)
    first = next(tables, pa.table({}))
    tables = itertools.chain([first], tables)
    if suffix == ".parquet":
        with pq.ParquetWriter(path, first.schema) as writer:
            for table in tables:
                writer.write_table(table.cast(first.schema))
        return
    with path.open("wb") as file:
        for table in tables:
            options = arrow_csv.WriteOptions(
                include_header=table is first, delimiter=SEPARATORS[suffix]
            )
            names = _defused(pa.array(table.column_names, pa.string())).to_pylist()
            columns = [_for_text_file(column) for column in table.columns]
            arrow_csv.write_csv(pa.table(columns, names=names), file, options)


def _to_arrow(frame: pd.DataFrame) -> pa.Table:
    columns = [_column(column) for _, column in frame.items()]
    return pa.table(columns, names=[str(name) for name in frame.columns])


def _column(column: "pd.Series[Any]") -> pa.Array:
    # Levels differ from batch to batch, and a batch of blanks has no type of its own.
    cells = pa.array(column, from_pandas=True)
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    wordy = pa.types.is_null, pa.types.is_large_string, pa.types.is_string_view
    return cells.cast(pa.string()) if any(test(cells.type) for test in wordy) else cells


def _for_text_file(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if isinstance(cells.type, pa.BaseExtensionType) or "binary" in str(cells.type):
        cells = pa.chunked_array([plain(cells.combine_chunks(), "key")])
    if pa.types.is_timestamp(cells.type):
        return pc.replace_substring_regex(cells.cast(pa.string()), r"\.0+(Z?)$", r"\1")
    return _defused(cells) if pa.types.is_string(cells.type) else cells


def needs_guard(cells: pa.Array) -> bool:
    """Whether a text file would give any of these cells a leading apostrophe."""
    return is_text(cells) and bool(pc.any(_is_formula(cells.cast(pa.string()))).as_py())


def are_plain_integers(cells: pa.Array) -> bool:
    """Whether the cells can be stored as integers, and would then be written just as they are."""
    return bool(pc.all(pc.match_substring_regex(cells.cast(pa.string()), _PLAIN_INTEGER)).as_py())


def _is_formula(text: pa.Array) -> pa.Array:
    risky = pc.match_substring_regex(text, _FORMULA)
    if not pc.any(risky).as_py():
        return risky
    return pc.and_not(risky, pc.match_substring_regex(text, _PLAIN_NUMBER))


def _defused(text: pa.Array) -> pa.Array:
    risky = _is_formula(text)
    if not pc.any(risky).as_py():
        return text
    return pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text)
