"""Tables that the caller holds: pandas, polars, Arrow, NumPy and SciPy."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from auditor._utils.addresses import complaint
from auditor._utils.names import unique_names
from auditor.errors import InputError
from auditor.io.cells import as_text
from auditor.io.limits import FETCHED_ROWS, batch_rows, check_width
from auditor.io.records import Cells, Source
from auditor.io.snapshot import snapshot

NAME = "table"


def open_frame(frame: Any) -> Source:
    if isinstance(frame, np.ndarray):
        frame = _from_array(frame)
    if isinstance(frame, pd.DataFrame):
        return _open_pandas(frame)
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(frame):
        return _open_sparse(frame)
    if not hasattr(frame, "__arrow_c_stream__") or not hasattr(frame, "schema"):
        raise InputError(
            "Expected a path, a pandas, polars or Spark DataFrame, an Arrow or ibis table, or a "
            f"NumPy or sparse array, not {type(frame).__name__}."
        )
    is_polars = type(frame).__module__.startswith("polars.")
    table = pa.table(_arrow_types_only(frame) if is_polars else frame)
    return Source(NAME, table.column_names, lambda: sliced(table.columns))


def open_lazy_frame(query: Any) -> Source:
    """Runs a polars query once, through a file, since its result may not fit in memory."""
    import pyarrow.parquet as pq

    with tempfile.TemporaryDirectory(prefix="auditor-") as folder:
        path = Path(folder, "rows.parquet")
        try:
            check_width("The table", len(query.collect_schema()))
            _arrow_types_only(query).sink_parquet(path, compression="lz4")
        except (sys.modules["polars"].exceptions.PolarsError, OSError) as error:
            raise InputError(f"The LazyFrame cannot be read: {complaint(error)}.") from None
        with pq.ParquetFile(path) as file:
            schema, batches = file.schema_arrow, file.iter_batches(FETCHED_ROWS)
            rows = snapshot(pa.RecordBatchReader.from_batches(schema, batches))
    return Source(NAME, schema.names, rows)


def _arrow_types_only(frame: Any) -> Any:
    """A polars frame with its 128-bit integers, which Arrow lacks, as their digits."""
    types = frame.collect_schema().items()
    return frame.cast({name: str for name, kind in types if str(kind).endswith("Int128")})


def _from_array(array: "np.ndarray[Any, Any]") -> pd.DataFrame:
    if array.ndim not in (1, 2):
        raise InputError(
            f"The array has {array.ndim} dimensions. Give it a row for each thing and a column "
            "for each feature."
        )
    check_width("The array", array.shape[-1] if array.ndim == 2 else 1)
    return pd.DataFrame(array).infer_objects()


def _open_pandas(frame: pd.DataFrame) -> Source:
    check_width("The table", frame.shape[1])
    # Arrow shares the frame's memory. While a shallow copy lives, pandas 3 copies before it
    # writes, but pandas 2 would change the rows that are still to be labelled.
    frame = frame.copy(deep=pd.__version__.startswith("2."))
    # An index with a name is how pandas holds a key.
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    keys = [pd.Series(frame.index.get_level_values(frame.index.names.index(n))) for n in levels]
    arrays = [to_arrow(column) for column in (*(column for _, column in frame.items()), *keys)]
    columns = unique_names([*frame.columns, *levels])
    kinds = dict.fromkeys(columns[frame.shape[1] :], "key")
    return Source(NAME, columns, lambda: sliced(arrays), frame=frame, kinds=kinds)


def _open_sparse(matrix: Any) -> Source:
    """Only one batch at a time is made dense."""
    rows = (matrix if matrix.ndim == 2 else matrix.reshape(-1, 1)).tocsr()
    check_width("The matrix", rows.shape[1])
    step = batch_rows(rows.shape[1])

    def read() -> Iterator[Cells]:
        for start in range(0, rows.shape[0], step):
            yield [pa.array(column) for column in rows[start : start + step].toarray(order="F").T]

    return Source(NAME, range(rows.shape[1]), read)


def sliced(columns: Sequence[pa.Array | pa.ChunkedArray]) -> Iterator[Cells]:
    length = len(columns[0]) if columns else 0
    size = sum(column.get_total_buffer_size() for column in columns)
    step = batch_rows(len(columns), size / max(length, 1))
    for start in range(0, length, step):
        parts = (column.slice(start, step) for column in columns)
        yield [p.combine_chunks() if isinstance(p, pa.ChunkedArray) else p for p in parts]


def to_arrow(column: "pd.Series[Any]") -> pa.Array | pa.ChunkedArray:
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
