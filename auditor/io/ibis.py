"""An ibis table. Spark runs the work on its own; any other backend hands over its rows once."""

from typing import Any

from auditor._utils.addresses import complaint
from auditor.errors import InputError
from auditor.io.database import fetched
from auditor.io.frames import NAME
from auditor.io.limits import FETCHED_ROWS, check_width
from auditor.io.records import Source
from auditor.io.snapshot import snapshot

#: The digits of Arrow's usual decimal. PostgreSQL's `numeric` has more, or no stated number.
LONGEST_DECIMAL = 38


def open_ibis(table: Any) -> Source:
    check_width("The table", len(table.columns))
    try:
        backend = table.get_backend()
        if backend.name != "pyspark":
            table = table.cast(dict.fromkeys(_without_arrow_type(table.schema()), "string"))
            batches = (
                # ibis's own way calls a method that DuckDB 2 no longer has.
                fetched(backend.con.sql(_query(backend, table)))
                if backend.name == "duckdb"
                else table.to_pyarrow_batches(chunk_size=FETCHED_ROWS)
            )
            return Source(NAME, table.columns, snapshot(batches))
        frame = backend.raw_sql(_query(backend, table))
    except Exception as error:  # each backend raises its own driver's errors
        raise InputError(f"The ibis table cannot be read: {complaint(error)}.") from None

    from auditor.io.spark import open_spark

    return open_spark(frame)


def _without_arrow_type(schema: Any) -> list[str]:
    """The columns that drivers hand over as objects which ibis cannot put into Arrow."""
    return [
        name
        for name, kind in schema.items()
        if kind.is_uuid()
        or kind.is_inet()
        or kind.is_macaddr()
        or kind.is_json()
        or (kind.is_decimal() and not 0 < (kind.precision or 0) <= LONGEST_DECIMAL)
    ]


def _query(backend: Any, table: Any) -> str:
    # No public call registers the in-memory tables and functions that a query uses.
    backend._run_pre_execute_hooks(table)
    return str(backend.compile(table))
