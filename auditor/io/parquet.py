"""A Parquet file."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from auditor._utils.names import first_line, tidy_name, unique_names
from auditor.config import ReadOptions
from auditor.errors import InputError
from auditor.io.limits import batch_rows
from auditor.io.records import Cells, Source

#: Enough rows to weigh a row by, and few enough to hold if each is as long as a cell may be.
WEIGHED_ROWS = 64


def open_parquet(path: Path, name: str, options: ReadOptions) -> Source:
    # Importing it teaches Arrow to read pandas' periods and intervals, which are else bare numbers.
    import_module("pandas.core.arrays.arrow.extension_types")

    @contextmanager
    def opened() -> Iterator[pq.ParquetFile]:
        try:
            with pq.ParquetFile(
                path,
                pre_buffer=False,
                # Without a buffer size, a whole row group is fetched however large it is.
                buffer_size=1 << 16,
                # As nanoseconds, Spark's timestamps wrap round after the year 2262.
                coerce_int96_timestamp_unit="us",
            ) as file:
                yield file
        except MemoryError:
            raise InputError(f"There is too little memory to read {name}.") from None
        except (pa.ArrowException, OSError) as error:
            raise InputError(
                f"{name} cannot be read as Parquet, and may be cut short: {first_line(error)}."
            ) from None

    with opened() as file:
        stored, pandas = file.schema_arrow.names, file.schema_arrow.pandas_metadata or {}
        length, step = file.metadata.num_rows, batch_rows(len(stored), _row_bytes(file))
    # As in a frame, an index with a name is a key, and one without is no column.
    kept = [i for i, column in enumerate(stored) if not column.startswith("__index_level_")]
    index = pandas.get("index_columns", [])
    # pandas stores an index of evenly spaced numbers as a description.
    ranges = {
        level["name"]: numbers
        for level in index
        if isinstance(level, dict) and level["name"] not in (None, *stored)
        if len(numbers := range(level["start"], level["stop"], level["step"])) == length
    }

    def read() -> Iterator[Cells]:
        start = 0
        with opened() as file:
            for batch in file.iter_batches(step):
                places = np.arange(start, start := start + len(batch))
                counted = [pa.array(each.start + each.step * places) for each in ranges.values()]
                yield [batch.column(i) for i in kept] + counted

    names = [*(stored[i] for i in kept), *ranges]
    columns = unique_names(names)
    keys = [c for c, name in zip(columns, names, strict=True) if name in ranges or name in index]
    dtypes = {tidy_name(c["name"]): c["numpy_type"] for c in pandas.get("columns", [])}
    return Source(name, names, read, dtypes=dtypes, kinds=dict.fromkeys(keys, "key"))


def _row_bytes(file: pq.ParquetFile) -> float:
    """About how much a row takes in memory."""
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    stated = max((group.total_byte_size / max(group.num_rows, 1) for group in groups), default=0)
    # A long text that repeats is stored once, so some rows are weighed as well.
    varying = [field.name for field in file.schema_arrow if not pa.types.is_primitive(field.type)]
    first = next(file.iter_batches(WEIGHED_ROWS, columns=varying), None) if varying else None
    return float(max(stated, first.nbytes / len(first) if first else 0))
