"""A private copy of a query's result.

An audit makes several passes and finds rows by their position, but a query may give its rows in
another order, or other rows, each time that it runs.
"""

import os
import tempfile
import weakref
from collections.abc import Callable, Iterator

import pyarrow as pa

from auditor.io.limits import batch_rows, regrouped
from auditor.io.records import Cells


def snapshot(batches: pa.RecordBatchReader) -> Callable[[], Iterator[Cells]]:
    """Runs the query once, into a file that lasts as long as anything can read from it."""
    handle, path = tempfile.mkstemp(".arrows", prefix="auditor-")

    def read() -> Iterator[Cells]:
        with pa.OSFile(path) as file:
            reader = pa.ipc.open_stream(file)
            yield from regrouped(reader, batch_rows(len(reader.schema)))

    weakref.finalize(read, os.unlink, path)
    options = pa.ipc.IpcWriteOptions(compression="lz4")
    with (
        os.fdopen(handle, "wb") as file,
        pa.ipc.new_stream(file, batches.schema, options=options) as writer,
    ):
        for batch in batches:
            writer.write_batch(batch)
    return read
