"""A Parquet file, or a folder of them with `name=value` partitions."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from auditor._utils.names import first_line, unique_names
from auditor.config import ReadOptions
from auditor.errors import InputError
from auditor.io.limits import batch_rows
from auditor.io.records import Cells, Source


def parquet_files(folder: Path) -> list[Path]:
    """The data files, without the logs and checksums that writers leave beside them."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in (".parquet", ".pq")
        and path.is_file()
        and not any(part.startswith((".", "_")) for part in path.relative_to(folder).parts)
    )


def partition_of(path: Path, folder: Path) -> dict[str, str | None]:
    pairs = (part.partition("=") for part in path.relative_to(folder).parts[:-1])
    return {
        unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for key, equals, value in pairs
        if equals
    }


def open_parquet(
    path: Path, name: str, options: ReadOptions, partition: dict[str, str | None] | None = None
) -> Source:
    @contextmanager
    def opened() -> Iterator[pq.ParquetFile]:
        try:
            # Without a buffer size, a whole row group is fetched however large it is.
            with pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 16) as file:
                yield file
        except (pa.ArrowException, OSError) as error:
            raise InputError(
                f"{name} cannot be read as Parquet, and may be cut short: {first_line(error)}."
            ) from None

    with opened() as file:
        stored = file.schema_arrow.names
    # pandas saves an index that has no name as such a column.
    kept = [i for i, column in enumerate(stored) if not column.startswith("__index_level_")]
    added = {key: value for key, value in (partition or {}).items() if key not in stored}

    def read() -> Iterator[Cells]:
        with opened() as file:
            for batch in file.iter_batches(batch_rows(len(stored))):
                fixed = [pa.repeat(pa.scalar(v, pa.string()), len(batch)) for v in added.values()]
                yield [batch.column(i) for i in kept] + fixed

    return Source(name, unique_names([stored[i] for i in kept] + [*added]), read)
