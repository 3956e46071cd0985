"""An ibis table. Spark runs the work on its own; any other backend hands over its rows once."""

from typing import Any

from auditor._utils.addresses import complaint
from auditor._utils.names import unique_names
from auditor.errors import InputError
from auditor.io.frames import NAME
from auditor.io.limits import batch_rows, check_width
from auditor.io.records import Source
from auditor.io.snapshot import snapshot


def open_ibis(table: Any) -> Source:
    check_width("The table", len(table.columns))
    step = batch_rows(len(table.columns))
    try:
        backend = table.get_backend()
        if backend.name != "pyspark":
            batches = (
                # ibis's own way calls a method that DuckDB 2 no longer has.
                backend.con.sql(_query(backend, table)).to_arrow_reader(step)
                if backend.name == "duckdb"
                else table.to_pyarrow_batches(chunk_size=step)
            )
            return Source(NAME, unique_names(table.columns), snapshot(batches))
        frame = backend.raw_sql(_query(backend, table))
    except Exception as error:  # each backend raises its own driver's errors
        raise InputError(f"The ibis table cannot be read: {complaint(error)}.") from None

    from auditor.io.spark import open_spark

    return open_spark(frame)


def _query(backend: Any, table: Any) -> str:
    # No public call registers the in-memory tables and functions that a query uses.
    backend._run_pre_execute_hooks(table)
    return str(backend.compile(table))
