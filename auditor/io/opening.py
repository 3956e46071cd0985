"""Turns whatever the user names into a source."""

import os
import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from auditor._utils.addresses import refuse_address
from auditor._utils.text import printable
from auditor.config import ReadOptions
from auditor.errors import InputError
from auditor.io.connections import open_connected
from auditor.io.database import open_database
from auditor.io.delimited import open_delimited
from auditor.io.frames import open_frame, open_lazy_frame
from auditor.io.ibis import open_ibis
from auditor.io.json_records import open_json
from auditor.io.lakes import is_delta, open_delta
from auditor.io.limits import check_width
from auditor.io.parquet import open_parquet
from auditor.io.parts import find_parts, joined
from auditor.io.records import Cells, Source
from auditor.io.statistical import SUFFIXES as STATISTICAL
from auditor.io.statistical import open_statistical
from auditor.io.workbooks import open_workbook

Opener = Callable[[Path, str, ReadOptions], Source]

OPENERS: dict[str, Opener] = {
    **dict.fromkeys((".parquet", ".pq"), open_parquet),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".ods"), open_workbook),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), open_json),
    **dict.fromkeys((".duckdb", ".ddb", ".db"), open_database),
    **dict.fromkeys(STATISTICAL, open_statistical),
}
#: How files begin, for standard input and for names that say nothing.
SIGNATURES = {
    b"PAR1": ".parquet",
    b"PK\x03\x04": ".xlsx",
    b"\xd0\xcf\x11\xe0": ".xlsx",
    **dict.fromkeys((b'{"', b"[{", b"[\n", b"[\r"), ".json"),
    **dict.fromkeys((b"$FL2", b"$FL3"), ".sav"),
    b"<stata_dta>": ".dta",
    b"\x1f\x8b": ".gz",
}
COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")
#: Before Spark 4, a Spark Connect frame is no `pyspark.sql.DataFrame`.
QUERIES = (
    ("pyspark.sql", "DataFrame"),
    ("pyspark.sql.connect.dataframe", "DataFrame"),
    ("ibis", "Table"),
    ("polars", "LazyFrame"),
)


def open_source(source: object, options: ReadOptions) -> Source:
    if not isinstance(source, str | os.PathLike):
        opened = _open_object(source)
    else:
        refuse_address(os.fspath(source), "The table")
        if options.connection_env is not None:
            return open_connected(os.fspath(source), options.connection_env)
        try:
            opened = _open_named(os.fspath(source), options)
        except OSError as error:
            raise InputError(
                f"{printable(str(source))} cannot be read: {error.strerror}."
            ) from None
    check_width(opened.name, len(opened.columns))
    return opened


def is_query(source: object) -> bool:
    """Whether an engine computes the rows, which may then be more than memory holds."""
    return any(_is_a(source, module, name) for module, name in QUERIES)


def _is_a(source: object, module: str, name: str) -> bool:
    # Whoever holds such an object has imported its library, and nobody else should have to.
    return isinstance(source, getattr(sys.modules.get(module), name, ()))


def _open_object(source: Any) -> Source:
    if not is_query(source):
        return open_frame(source)
    if _is_a(source, "ibis", "Table"):
        return open_ibis(source)
    if _is_a(source, "polars", "LazyFrame"):
        return open_lazy_frame(source)
    from auditor.io.spark import open_spark

    return open_spark(source)


def _open_named(given: str, options: ReadOptions) -> Source:
    if given == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input. Name a file instead of '-'.")
        return _open_stream(sys.stdin.buffer, "standard input", options)
    path = Path(given).absolute()
    name = printable(path.name)
    if path.is_file():
        return _open_file(path, name, options)
    if path.is_dir() and is_delta(path):
        return open_delta(path, name)
    if path.exists() and not path.is_dir():  # a pipe, which can be read only once
        with path.open("rb") as stream:
            return _open_stream(stream, name, options)
    parts = find_parts(given)
    return joined(
        [(_open_file(file, printable(file.name), options), fixed) for file, fixed in parts], name
    )


def _suffix_by_signature(start: bytes) -> str:
    if start[8:12] == b"DUCK":
        return ".duckdb"
    return next((suffix for mark, suffix in SIGNATURES.items() if start.startswith(mark)), ".csv")


def _open_file(path: Path, name: str, options: ReadOptions) -> Source:
    with path.open("rb") as stream:
        start = stream.read(16)
    if not start:
        raise InputError(f"{name} is empty.")
    if path.suffix.lower() in COMPRESSED:
        is_json = OPENERS.get(Path(path.stem).suffix.lower()) is open_json
        opener: Opener = open_json if is_json else open_delimited
    else:
        by_signature = OPENERS.get(_suffix_by_signature(start), open_delimited)
        opener = OPENERS.get(path.suffix.lower(), by_signature)
    if options.sheet is not None and opener is not open_workbook:
        raise InputError(f"--sheet is for workbooks, and {name} is not one.")
    if options.table is not None and opener is not open_database:
        raise InputError(f"--table is for DuckDB databases, and {name} is not one.")
    return _watched(path, name, opener, options)


def _watched(path: Path, name: str, opener: Opener, options: ReadOptions) -> Source:
    """Opens a file so that no pass over it can meet other rows than the first one did."""

    def stamp() -> tuple[int, ...]:
        status = path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def require_unchanged() -> None:
        if path.exists() and stamp() != first:
            raise InputError(f"{name} has changed since its audit began. Audit it again.")

    def read() -> Iterator[Cells]:
        require_unchanged()
        yield from source.read()
        require_unchanged()

    first = stamp()
    source = opener(path, name, options)
    return replace(source, read=read, require_unchanged=require_unchanged)


def _open_stream(stream: IO[bytes], name: str, options: ReadOptions) -> Source:
    """Copies the stream to a private file, which lasts as long as anything can read from it."""
    start = stream.read(16)
    handle, copy = tempfile.mkstemp(_suffix_by_signature(start), prefix="auditor-")

    def read() -> Iterator[Cells]:
        return source.read()

    weakref.finalize(read, os.unlink, copy)
    with os.fdopen(handle, "wb") as file:
        file.write(start)
        shutil.copyfileobj(stream, file)
    source = _open_file(Path(copy), name, options)
    return replace(source, read=read)
