"""Work over all rows, and the embedded engine that runs it.

Whatever touches every row is a picklable function of one batch, whose results merge in any order.
An engine offers four things: map such a function, keep its output as new rows, tally 64-bit keys,
and take rows by position. The embedded one streams batches through threads and leaves large tallies
to DuckDB, so its memory does not grow with the table. `spark.py` holds the distributed one.
"""

import itertools
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from auditor.arrays import Ints
from auditor.source.cells import plain
from auditor.source.database import connect
from auditor.source.records import Cells, Source

T = TypeVar("T")
U = TypeVar("U")
Keys = NDArray[np.uint64]

#: Batches are kept between passes while they fit in this: about 1,500,000 x 20 cells of text.
KEPT_BYTES = 300 << 20
#: Up to here a sort in memory is quicker than DuckDB's start-up and hash table.
SORTED_KEYS = 3_000_000
#: Batches in work at once. Reading is serial, so more threads only add memory.
THREADS = 2
#: Distinct keys in one part of a tally: 24 MB.
TALLY_KEYS = 1 << 20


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


class Rows(ABC):
    """A table's rows, wherever they are. Every pass meets them in the same order."""

    @staticmethod
    def of(source: Source) -> "Rows":
        if isinstance(source, RemoteSource):
            return source.rows(source.columns)

        def read() -> Iterator[Batch]:
            start = 0
            for cells in source.read():
                if cells and len(cells[0]):
                    yield Batch(start, list(map(plain, cells, source.columns)))
                    start += len(cells[0])

        return LocalRows(read, keep=source.parsed)

    @abstractmethod
    def run(self, function: Callable[[Batch], T]) -> Iterator[T]:
        """The function's result for each batch, in order. Nothing else leaves the engine."""

    @abstractmethod
    def transform(self, function: Callable[[Batch], Batch]) -> "Rows":
        """New rows, one for each of these."""

    @abstractmethod
    def tally(
        self,
        keys: Callable[[Batch], Keys],
        summarise: Callable[[Tally], T],
        beside: Callable[[Batch], Any] = lambda batch: None,
    ) -> tuple[Iterable[T], Iterable[Any]]:
        """Counts the rows with each key, and returns a summary of each part of that tally.

        Rows with the key 0 are left out. `beside` is mapped in the same pass, and its results
        come second.
        """

    @abstractmethod
    def release(self) -> None:
        """Frees whatever was kept only to make later passes quicker."""

    def map(self, function: Callable[[Batch], T]) -> "Mapped[T]":
        return Mapped(self, function)

    def take(self, positions: Ints) -> Iterator[Batch]:
        """The rows at these sorted positions, which may repeat."""
        return filter(None, self.run(partial(_taken, positions)))


@dataclass(frozen=True, kw_only=True)
class RemoteSource(Source):
    """A source whose engine runs the work where the rows are."""

    #: The rows, with the named columns only.
    rows: Callable[[Sequence[str]], Rows]


class Mapped(Iterator[T]):
    """The results of a function of batches. No work starts before the first is asked for."""

    def __init__(self, rows: Rows, function: Callable[[Batch], T]) -> None:
        self.rows, self.function = rows, function
        self._results: Iterator[T] | None = None

    def __next__(self) -> T:
        self._results = self._results or self.rows.run(self.function)
        return next(self._results)


def then(results: Iterator[T], function: Callable[[T], U]) -> Iterator[U]:
    """Maps a function over fresh results, inside their engine if they have one."""
    if isinstance(results, Mapped):
        return results.rows.map(chained(results.function, function))
    return map(function, results)


def chained(first: Callable[[Any], T], second: Callable[[T], U]) -> Callable[[Any], U]:
    return lambda given: second(first(given))


def _taken(positions: Ints, batch: Batch) -> Batch | None:
    low, high = np.searchsorted(positions, [batch.start, batch.start + batch.size])
    if high == low:
        return None
    within = pa.array(positions[low:high] - batch.start)
    taken = (column.take(within) for column in batch.cells)
    # A dictionary would bring along the spellings of all the rows that were not taken.
    return Batch(
        int(low), [c.dictionary_decode() if pa.types.is_dictionary(c.type) else c for c in taken]
    )


class LocalRows(Rows):
    def __init__(self, read: Callable[[], Iterator[Batch]], *, keep: bool) -> None:
        self._read = read
        self._keep = keep
        self._kept: list[Batch] | None = None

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
        self._keep, self._kept = False, None

    def run(self, function: Callable[[Batch], T]) -> Iterator[T]:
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

    def transform(self, function: Callable[[Batch], Batch]) -> Rows:
        return LocalRows(lambda: self.run(function), keep=True)

    def tally(
        self,
        keys: Callable[[Batch], Keys],
        summarise: Callable[[Tally], T],
        beside: Callable[[Batch], Any] = lambda batch: None,
    ) -> tuple[Iterable[T], Iterable[Any]]:
        besides = []

        def every_key() -> Iterator[Keys]:
            for part, other in self.run(lambda batch: (keys(batch), beside(batch))):
                besides.append(other)
                yield part

        return list(map(summarise, tally(every_key()))), besides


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
        for batch in counted.to_arrow_reader(TALLY_KEYS):
            yield Tally(*(column.to_numpy() for column in batch.columns))
