"""The engine that runs work over all rows.

Whatever touches every row is a picklable function of one batch, whose results merge in any order.
An engine offers four things: map such a function, keep its output as new rows, tally 64-bit keys,
and take rows by position. This one streams batches through threads and leaves large tallies to
DuckDB, so its memory does not grow with the table.
"""

import itertools
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from auditor.arrays import Ints
from auditor.source.cells import plain
from auditor.source.database import connect
from auditor.source.records import Cells, Source

T = TypeVar("T")
Keys = NDArray[np.uint64]

#: Batches are kept between passes while they fit in this: about 1,500,000 x 20 cells of text.
KEPT_BYTES = 300 << 20
#: Up to here a sort in memory is quicker than DuckDB's start-up and hash table.
SORTED_KEYS = 3_000_000
#: Batches in work at once. Reading is serial, so more threads only add memory.
THREADS = 2


class Batch(NamedTuple):
    #: The position of the first row, counted from 0.
    start: int
    cells: Cells

    @property
    def size(self) -> int:
        return len(self.cells[0])


class Tally(NamedTuple):
    """Some of the distinct keys, how many rows have each, and the position of the last."""

    keys: Keys
    counts: Ints
    last: Ints


class Rows:
    def __init__(self, read: Callable[[], Iterator[Batch]], *, keep: bool) -> None:
        self._read = read
        self._keep = keep
        self._kept: list[Batch] | None = None

    @classmethod
    def of(cls, source: Source) -> "Rows":
        def read() -> Iterator[Batch]:
            start = 0
            for cells in source.read():
                if cells and len(cells[0]):
                    yield Batch(start, list(map(plain, cells, source.columns)))
                    start += len(cells[0])

        return cls(read, keep=source.parsed)

    def __iter__(self) -> Iterator[Batch]:
        if self._kept is not None:
            yield from self._kept
            return
        kept, size = [], 0
        for batch in self._read():
            if self._keep:
                kept.append(batch)
                size += sum(column.get_total_buffer_size() for column in batch.cells)
                if size > KEPT_BYTES:
                    self._keep, kept = False, []
            yield batch
        if self._keep:
            self._kept = kept

    def release(self) -> None:
        """Frees the kept batches; later passes read the source again."""
        self._keep, self._kept = False, None

    def map(self, function: Callable[[Batch], T]) -> Iterator[T]:
        batches = iter(self)
        first = list(itertools.islice(batches, 2))
        if len(first) < 2:
            yield from map(function, first)
            return
        with ThreadPoolExecutor(THREADS) as pool:
            pending: deque[Future[T]] = deque()
            for batch in itertools.chain(first, batches):
                pending.append(pool.submit(function, batch))
                if len(pending) > THREADS:
                    yield pending.popleft().result()
            yield from (future.result() for future in pending)

    def transform(self, function: Callable[[Batch], Batch]) -> "Rows":
        return Rows(lambda: self.map(function), keep=True)

    def take(self, positions: Ints) -> Iterator[Batch]:
        """The rows at these sorted positions, which may repeat."""
        for batch in self:
            low, high = np.searchsorted(positions, [batch.start, batch.start + batch.size])
            if high > low:
                within = pa.array(positions[low:high] - batch.start)
                yield Batch(int(low), [column.take(within) for column in batch.cells])


def tally(keys: Iterator[Keys]) -> Iterator[Tally]:
    """Counts the rows with each key, given one key a row. The key 0 means "leave this row out"."""
    held, size = [], 0
    for part in keys:
        held.append(part)
        size += len(part)
        if size > SORTED_KEYS:
            yield from _tally_on_disk(itertools.chain(held, keys))
            return
    every = np.concatenate(held)
    order = np.argsort(every)[np.count_nonzero(every == 0) :]
    if len(order):
        ranked = every[order]
        starts = np.flatnonzero(np.r_[True, ranked[1:] != ranked[:-1]])
        counts = np.diff(starts, append=len(order))
        yield Tally(ranked[starts], counts, np.maximum.reduceat(order, starts))


def _tally_on_disk(keys: Iterator[Keys]) -> Iterator[Tally]:
    with connect() as connection:
        connection.execute("CREATE TABLE keys (key UBIGINT, position BIGINT)")
        start = 0
        for part in keys:
            places = np.flatnonzero(part)
            connection.from_arrow(pa.table({"k": part[places], "p": start + places})).insert_into(
                "keys"
            )
            start += len(part)
        counted = connection.sql("SELECT key, count(*), max(position) FROM keys GROUP BY key")
        for batch in counted.to_arrow_reader(1 << 20):
            yield Tally(*(column.to_numpy() for column in batch.columns))
