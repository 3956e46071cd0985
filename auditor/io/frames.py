"""Tables that are already in memory: pandas, polars and Arrow."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from auditor._utils.names import unique_names
from auditor.errors import InputError
from auditor.io.cells import as_text
from auditor.io.limits import batch_rows, check_width
from auditor.io.records import Cells, Source

NAME = "table"


def open_frame(frame: object) -> Source:
    if isinstance(frame, pd.DataFrame):
        check_width("The table", frame.shape[1])
        columns = [_to_arrow(column) for _, column in frame.items()]
        return Source(NAME, unique_names(frame.columns), lambda: sliced(columns), index=frame.index)
    if not hasattr(frame, "__arrow_c_stream__") or not hasattr(frame, "schema"):
        raise InputError(
            "Expected a path, a pandas, polars or Spark DataFrame, or an Arrow or ibis table, "
            f"not {type(frame).__name__}."
        )
    table = pa.table(frame)
    return Source(NAME, unique_names(table.column_names), lambda: sliced(table.columns))


def sliced(columns: Sequence[pa.Array | pa.ChunkedArray]) -> Iterator[Cells]:
    step = batch_rows(len(columns))
    for start in range(0, len(columns[0]) if columns else 0, step):
        parts = (column.slice(start, step) for column in columns)
        yield [p.combine_chunks() if isinstance(p, pa.ChunkedArray) else p for p in parts]


def _to_arrow(column: "pd.Series[Any]") -> pa.Array | pa.ChunkedArray:
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if isinstance(column.dtype, pd.SparseDtype):
        column = pd.Series(column.to_numpy())
    levels = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
    if isinstance(levels.dtype, pd.IntervalDtype):
        column = column.astype(object).map(str, na_action="ignore")
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        # Mixed Python objects have no Arrow type, so they are typed as a file's cells would be.
        return as_text(column.astype(object).where(column.notna(), None))
