"""The embedded DuckDB engine: a guarded connection, and the sources that it reads."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from auditor._utils.addresses import complaint
from auditor._utils.names import find_name, unique_names
from auditor._utils.text import quoted_listing
from auditor.config import ReadOptions
from auditor.errors import InputError
from auditor.io.limits import FETCHED_ROWS, batch_rows, check_width, regrouped
from auditor.io.records import Cells, Source
from auditor.io.snapshot import snapshot

if TYPE_CHECKING:
    import pyarrow as pa
    from duckdb import DuckDBPyConnection, DuckDBPyRelation

#: Past this DuckDB spills to a scratch folder, which keeps a whole audit under 2 GB.
MEMORY_LIMIT = "512MB"


@contextmanager
def connect() -> Iterator["DuckDBPyConnection"]:
    import duckdb  # frames and Parquet files of ordinary size never need it

    with tempfile.TemporaryDirectory(prefix="auditor-") as spill:
        config = {
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": spill,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
        }
        with duckdb.connect(config=config) as connection:  # type: ignore[arg-type]
            connection.execute("SET enable_progress_bar = false")
            yield connection


@contextmanager
def reading(name: str, form: str) -> Iterator["DuckDBPyConnection"]:
    """A connection whose failures are the file's fault."""
    import duckdb

    try:
        with connect() as connection:
            yield connection
    except (duckdb.Error, OSError) as error:
        raise InputError(f"{name} cannot be read as {form}: {complaint(error)}.") from None


def quoted(text: str, mark: str = '"') -> str:
    return mark + text.replace(mark, mark * 2) + mark


def open_database(path: Path, name: str, options: ReadOptions) -> Source:
    @contextmanager
    def attached() -> Iterator["DuckDBPyConnection"]:
        with reading(name, "a DuckDB database") as connection:
            # ATTACH takes no parameters, so the path goes in as an escaped literal.
            literal = quoted(str(path), "'")
            connection.execute(f"ATTACH {literal} AS source (TYPE duckdb, READ_ONLY)")
            # A view is a stored query, which must not read other files or the network.
            connection.execute("USE source; SET enable_external_access = false")
            yield connection

    with attached() as connection:
        found = connection.execute(
            "SELECT table_schema, table_name, table_type FROM information_schema.tables "
            "WHERE table_catalog = 'source' ORDER BY ALL"
        ).fetchall()
        tables = {t if s == "main" else f"{s}.{t}": (s, t, kind) for s, t, kind in found}
        if options.table is None and len(tables) != 1:
            raise InputError(
                f"Name a table of {name} with --table. It has {quoted_listing([*tables])}."
            )
        wanted = (options.table or next(iter(tables))).removeprefix("main.")
        table = find_name(wanted, [*tables], "table", name)
        *parts, kind = tables[table]
        query = f"SELECT * FROM source.{'.'.join(map(quoted, parts))}"
        title, relation = f"{name}: {unique_names([table])[0]}", connection.sql(query)
        columns = unique_names(relation.columns)
        if kind == "VIEW":
            check_width(title, len(columns))
            return Source(title, columns, snapshot(fetched(relation)))

    def read() -> Iterator[Cells]:
        with attached() as connection:
            yield from streamed(connection.sql(query))

    return Source(title, columns, read)


def fetched(relation: "DuckDBPyRelation") -> "pa.RecordBatchReader":
    """A relation's rows in small batches."""
    # Older versions of DuckDB have only the second name, which newer ones deprecate.
    reader = getattr(relation, "to_arrow_reader", None) or relation.fetch_arrow_reader
    return reader(FETCHED_ROWS)


def streamed(relation: "DuckDBPyRelation") -> Iterator[Cells]:
    return regrouped(fetched(relation), batch_rows(len(relation.columns)))
