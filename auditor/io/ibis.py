"""An ibis table: on Spark, in a warehouse, or in an engine within this process."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from functools import cache, partial

import pyarrow as pa

from auditor._utils.addresses import complaint
from auditor.errors import InputError
from auditor.io.database import fetched
from auditor.io.frames import NAME
from auditor.io.limits import FETCHED_ROWS, check_width
from auditor.io.records import Source
from auditor.io.snapshot import snapshot
from auditor.io.sql import Expr, cast, only_if
from auditor.io.warehouse import Warehouse, WarehouseSource

#: The digits of Arrow's usual decimal. PostgreSQL's `numeric` has more, or no stated number.
LONGEST_DECIMAL = 38
#: A float holds every whole number with up to 15 digits.
LARGEST_EXACT = 1e15
#: No connection lies between these and the audit, so their rows are read as a file's are.
EMBEDDED = ("duckdb", "sqlite", "polars", "datafusion")


def open_ibis(table: Expr, name: str = NAME, secrets: Sequence[str] = ()) -> Source:
    check_width("The table", len(table.columns))
    guarded = partial(explained, "The ibis table" if name == NAME else name, secrets)
    names = table.columns
    with guarded():
        backend = table.get_backend()
        if backend.name in EMBEDDED:
            spelled = [column for column, kind in table.schema().items() if _lacks_arrow_type(kind)]
            rows = snapshot(_batches(table.cast(dict.fromkeys(spelled, "string"))))
            return Source(name, names, rows)
        if backend.name != "pyspark":
            fitted = _fitted(Warehouse(table, _batches, guarded))

            @cache
            def copy() -> Source:
                with guarded():
                    return Source(name, names, snapshot(_batches(fitted)))

            warehouse = Warehouse(fitted, _batches, guarded)
            return WarehouseSource(name, names, lambda: copy().read(), warehouse=warehouse)
        frame = backend.raw_sql(_query(backend, table))

    from auditor.io.spark import open_spark

    return open_spark(frame)


@contextmanager
def explained(name: str, secrets: Sequence[str]) -> Iterator[None]:
    """Turns a backend's errors into ours, with the secrets cut out."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # each backend raises its own driver's errors
        said = str(error)
        for secret in secrets:
            said = said.replace(secret, "[withheld]")
        raise InputError(f"{name} cannot be read: {complaint(said)}.") from None


def _batches(query: Expr) -> pa.RecordBatchReader:
    backend = query.get_backend()
    if backend.name == "duckdb":
        # ibis's own way calls a method that DuckDB 2 no longer has.
        return fetched(backend.con.sql(_query(backend, query)))
    if backend.name == "postgres":
        schema = query.schema().to_pyarrow()
        batches = _from_cursor(backend.con, _query(backend, query), schema)
        return pa.RecordBatchReader.from_batches(schema, batches)
    return query.to_pyarrow_batches(chunk_size=FETCHED_ROWS)


def _from_cursor(connection: Expr, query: str, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    """Within a transaction, ibis closes its cursor too late, and that error hides the query's."""
    with connection.transaction(), connection.cursor(f"auditor_{uuid.uuid4().hex}") as cursor:
        cursor.execute(query)
        while rows := cursor.fetchmany(FETCHED_ROWS):
            yield pa.RecordBatch.from_struct_array(pa.array(rows, pa.struct(schema)))


def _fitted(warehouse: Warehouse) -> Expr:
    """The table with its columns named by place, in types that SQL and Arrow both handle."""
    unbounded = {
        place: column.cast("float64")
        for place, column in enumerate(warehouse.columns)
        if column.type().is_decimal() and _lacks_arrow_type(column.type())
    }
    # Those with longer numbers are keys, whose digits matter.
    long = warehouse.count(
        {p: (x.abs() >= LARGEST_EXACT) & ~x.isnan() & ~x.isinf() for p, x in unbounded.items()}
    )
    columns = {
        f"c{place}": unbounded[place] if long.get(place) == 0 else _fitted_column(column)
        for place, column in enumerate(warehouse.columns)
    }
    return warehouse.table.select(**columns)


def _fitted_column(column: Expr) -> Expr:
    kind = column.type()
    if kind.is_string() or kind.is_unknown() or kind.is_map() or _lacks_arrow_type(kind):
        return cast(column, "string")
    if kind.is_date() or kind.is_timestamp():
        # `infinity` is a blank, and no driver can hand it over.
        ends = date if kind.is_date() else datetime
        return only_if(column.between(ends.min, ends.max), column)
    return column


def _lacks_arrow_type(kind: Expr) -> bool:
    """Whether drivers hand such cells over as objects which ibis cannot put into Arrow."""
    return bool(
        kind.is_uuid()
        or kind.is_inet()
        or kind.is_macaddr()
        or kind.is_json()
        or (kind.is_decimal() and not 0 < (kind.precision or 0) <= LONGEST_DECIMAL)
    )


def _query(backend: Expr, table: Expr) -> str:
    # No public call registers the in-memory tables and functions that a query uses.
    backend._run_pre_execute_hooks(table)
    return str(backend.compile(table))
