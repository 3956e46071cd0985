"""Work over all rows, and the embedded engine that runs it.

Whatever touches every row is a picklable function of one batch, whose results merge in any order.
An engine offers four things: map such a function, keep its output as new rows, tally 64-bit keys,
and take rows by position. The embedded one streams batches through threads and sorts large tallies
on disk, so its memory does not grow with the table. `spark.py` holds the distributed one.
"""

import itertools
import tempfile
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from auditor._utils.arrays import Ints
from auditor.io.cells import plain
from auditor.io.records import Cells, Source

T = TypeVar("T")
U = TypeVar("U")
S = TypeVar("S", bound=Sized)
Keys = NDArray[np.uint64]

#: Batches are kept between passes while they fit in this: about 1,500,000 x 20 cells of text.
KEPT_BYTES = 300 << 20
#: Keys that are sorted at once. More go to disk in sorted runs, which takes half the time
#: and memory that DuckDB needs to group keys that are nearly all distinct.
SORTED_KEYS = 1_500_000
#: The runs are merged one range of keys at a time: 100 MB of them for a billion rows.
KEY_RANGES = 256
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


class Rows(ABC):
    """A table's rows, wherever they are. Every pass meets them in the same order."""

    @staticmethod
    def of(source: Source) -> "Rows":
        """The source's cells, in the types that it stores them in."""
        if isinstance(source, RemoteSource):
            return source.rows(source.columns)

        def read() -> Iterator[Batch]:
            start = 0
            for cells in source.read():
                if cells and len(cells[0]):
                    yield Batch(start, cells)
                    start += len(cells[0])

        return LocalRows(read, keep=source.parsed)

    @abstractmethod
    def run(self, function: Callable[[Batch], T]) -> Iterator[T]:
        """The function's result for each batch, in order. Nothing else leaves the engine."""

    @abstractmethod
    def transform(self, function: Callable[[Batch], Batch]) -> "Rows":
        """New rows, one for each of these, which are kept for later passes if they fit."""

    def view(self, function: Callable[[Batch], Batch]) -> "Rows":
        """As `transform`, for a function so quick that it is run again on each pass."""
        return self.transform(function)

    def plain(self, names: Sequence[str]) -> "Rows":
        """The rows of columns with these names, in the few types of `cells.plain`."""
        return self.view(lambda batch: Batch(batch.start, list(map(plain, batch.cells, names))))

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

    def view(self, function: Callable[[Batch], Batch]) -> Rows:
        return LocalRows(lambda: map(function, self), keep=False)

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
    runs = _sorted_runs(keys)
    first = list(itertools.islice(runs, 2))
    parts = first if len(first) < 2 else _merged_on_disk(itertools.chain(first, runs))
    return (part for part in parts if len(part.keys))


def _sorted_runs(keys: Iterator[Keys]) -> Iterator[Tally]:
    start = 0
    for parts in _in_runs(keys, SORTED_KEYS):
        every = np.concatenate(parts)
        places = np.flatnonzero(every)
        yield _combined(Tally(every[places], np.ones(len(places), np.int64), start + places))
        start += len(every)


def _in_runs(parts: Iterable[S], size: int) -> Iterator[list[S]]:
    """Neighbouring parts, gathered until their lengths add up to `size`."""
    held, length = [], 0
    for part in parts:
        held.append(part)
        length += len(part)
        if length >= size:
            yield held
            held, length = [], 0
    if length:
        yield held


def _combined(entries: Tally) -> Tally:
    """One entry for each key, in their order."""
    order = np.argsort(entries.keys)
    keys, counts, last = entries.keys[order], entries.counts[order], entries.last[order]
    is_first = keys[1:] != keys[:-1]
    if is_first.all():
        return Tally(keys, counts, last)
    starts = np.flatnonzero(np.r_[True, is_first])
    return Tally(keys[starts], np.add.reduceat(counts, starts), np.maximum.reduceat(last, starts))


def _merged_on_disk(runs: Iterator[Tally]) -> Iterator[Tally]:
    """Keys are hashes, so each of some even ranges holds an even share of the distinct ones."""
    floors = np.arange(KEY_RANGES, dtype=np.uint64) * np.uint64(2**64 // KEY_RANGES)
    with tempfile.TemporaryFile(prefix="auditor-") as file:
        stretches: list[list[tuple[int, int]]] = [[] for _ in floors]
        for run in runs:
            entries = np.column_stack([column.view(np.int64) for column in run])
            pieces = np.split(entries, np.searchsorted(run.keys, floors[1:]))
            for stretch, piece in zip(stretches, pieces, strict=True):
                stretch.append((file.tell(), file.write(piece.tobytes())))
        for stretch in stretches:
            stored = []
            for offset, length in stretch:
                file.seek(offset)
                stored.append(file.read(length))
            keys, counts, last = np.frombuffer(b"".join(stored), np.int64).reshape(-1, 3).T
            yield _combined(Tally(keys.view(np.uint64), counts, last))
