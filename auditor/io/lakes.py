"""Delta, Iceberg and Hudi tables. Their folders also hold the files of rows that were deleted."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from auditor._utils.addresses import complaint
from auditor._utils.imports import extra
from auditor._utils.text import printable
from auditor.errors import InputError
from auditor.io.records import Source
from auditor.io.snapshot import snapshot


def is_delta(folder: Path) -> bool:
    return (folder / "_delta_log").is_dir()


def refuse_lakes(folders: Iterable[Path]) -> None:
    """Raises if files were about to be read from inside such a table, past its log."""
    for folder in sorted(folders):
        advice = "Give auditor.audit a Spark DataFrame or an ibis table of it, or export it"
        if is_delta(folder):
            kind, advice = "a Delta", "Name that folder itself"
        elif (folder / ".hoodie").is_dir():
            kind = "a Hudi"
        elif any(folder.glob("metadata/*.metadata.json*")):
            kind = "an Iceberg"
        else:
            continue
        raise InputError(
            f"{printable(folder.name)} is {kind} table, whose files also hold deleted rows. "
            f"{advice}."
        )


def open_delta(folder: Path, name: str) -> Source:
    """The live rows of the table's latest version."""
    deltalake = extra("deltalake", "delta", f"{name} is a Delta table, which")
    try:
        table = deltalake.DeltaTable(folder)
        if any("://" in file.removeprefix("file://") for file in table.file_uris()):
            raise InputError(f"{name} is a Delta table whose files are not on this machine.")
        # Side by side, the files would be read in another order each time.
        scan = table.scan(session_config={"datafusion.execution.target_partitions": "1"})
        batches = pa.RecordBatchReader.from_stream(scan)
        return Source(name, batches.schema.names, snapshot(batches))
    except InputError:
        raise
    except Exception as error:  # the library raises bare exceptions too
        raise InputError(f"{name} cannot be read as a Delta table: {complaint(error)}.") from None
