"""The remote engine: a table that stays in its database, and the queries that are put to it."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor._utils.arrays import Ints
from auditor.errors import InputError
from auditor.io.limits import batch_rows, regrouped
from auditor.io.records import Cells, Source
from auditor.io.sql import Expr, is_among, only_if, row_key, scrambled

K = TypeVar("K")

#: PostgreSQL gives at most 1,664 columns in a result.
AGGREGATES_AT_ONCE = 1_000
#: The keys' remainders by this are summed, which fits 64 bits for half a trillion rows.
_DIGEST_MODULUS = 2**24
#: More than the copies of any row, so that no two seeds share a priority.
_SEED_STEP = 2.0**32
_NO_LIMIT = 2**62
_POSTGRES_SETTINGS = (
    "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
    # Otherwise a scan of a long table starts wherever another one has got to.
    "SET LOCAL synchronize_seqscans = off",
    # Every result is read to its end, so a plan that only starts fast is no use.
    "SET LOCAL cursor_tuple_fraction = 1",
    # The expressions grow with the table's width, and each is run in one query only.
    "SET LOCAL jit = off",
)


class Warehouse:
    """Builds queries on `table`, whose columns go by their places, and runs them."""

    def __init__(
        self,
        table: Expr,
        fetch: Callable[[Expr], pa.RecordBatchReader],
        explained: Callable[[], AbstractContextManager[None]],
    ) -> None:
        self.table = table
        self.columns: list[Expr] = [table[name] for name in table.columns]
        self._fetch, self._explained = fetch, explained
        self._streams = ExitStack()

    @contextmanager
    def unchanging(self) -> Iterator[None]:
        """On PostgreSQL, all queries within see the same rows, in the same order."""
        backend = self.table.get_backend()
        with ExitStack() as stack:
            # A transaction that the caller has begun stays as the caller set it.
            if backend.name == "postgres" and backend.con.info.transaction_status.name == "IDLE":
                with self._explained():
                    stack.enter_context(backend.con.transaction())
                    backend.con.execute("; ".join(_POSTGRES_SETTINGS))
            # A stream that an error cut short holds a cursor, which must close first.
            stack.enter_context(self._streams)
            yield

    def stream(self, query: Expr) -> Iterator[Cells]:
        """The query's rows, a bounded batch at a time. Nothing is kept."""

        def batches() -> Generator[Cells, None, None]:
            with self._explained():
                yield from regrouped(self._fetch(query), batch_rows(len(query.columns)))

        return self._streams.enter_context(closing(batches()))

    def fetch(self, query: Expr) -> Cells:
        """All rows of a short result."""
        with self._explained():
            return [column.combine_chunks() for column in self._fetch(query).read_all().columns]

    def select(self, values: Sequence[Expr], **named: Expr) -> Expr:
        return self.table.select(**{f"v{at}": value for at, value in enumerate(values)}, **named)

    def count(self, conditions: Mapping[K, Expr | None]) -> dict[K, int]:
        """How many rows meet each condition; all of them meet None."""
        counts = [self.table.count(where=condition) for condition in conditions.values()]
        found: list[int] = []
        for start in range(0, len(counts), AGGREGATES_AT_ONCE):
            named = {f"n{at}": n for at, n in enumerate(counts[start:][:AGGREGATES_AT_ONCE])}
            found += [cells[0].as_py() for cells in self.fetch(self.table.aggregate(**named))]
        return dict(zip(conditions, found, strict=True))

    def grouped(self, values: Sequence[Expr], where: Expr | None = None) -> Expr:
        """A query for the distinct values, and last the number of rows with each."""
        rows = self.select(values) if where is None else self.select(values, kept=where)
        rows = rows if where is None else rows.filter(rows.kept).drop("kept")
        return rows.group_by(rows.columns).aggregate(copies=rows.count())

    def positions(self, condition: Expr, most: int) -> Ints:
        """Where the first rows that meet the condition are in a scan of the table, from 0."""
        rows = self.select([], met=condition, position=_row_number())
        return self._least(rows.filter(rows.met), most)

    def repeats(self, values: Sequence[Expr], most: int) -> tuple[int, Ints]:
        """How many rows share their values with another, and where the first such sets end."""
        sets = self.grouped(values)
        [count] = self.fetch(sets.aggregate(rows=sets.copies.sum(where=sets.copies > 1)))
        if not count[0].as_py():
            return 0, np.empty(0, np.int64)
        rows = self.select(values, place=_row_number())
        sets = rows.group_by(rows.columns[:-1]).aggregate(n=rows.count(), position=rows.place.max())
        return count[0].as_py(), self._least(sets.filter(sets.n > 1), most)

    def duplicates(self, values: Sequence[Expr]) -> int:
        """How many rows are the same as an earlier one, blank rows aside."""
        sets = self.grouped([row_key(values)])
        [count] = self.fetch(sets.aggregate(rows=(sets.copies - 1).sum(where=sets.v0 != 0)))
        return int(count[0].as_py() or 0)

    def draw(self, size: int, seed: int) -> tuple[Cells, int] | None:
        """The rows of least priority, and a digest of all rows. Neither depends on their order.

        Only the rows' keys are sorted, and the drawn rows are then found by those. The answer is
        None if some are gone by then, as from a query that gives other rows each time.
        """
        key = row_key(self.columns)
        # Without a limit in between, PostgreSQL takes every column through the sort, and to disk.
        rows = self.select([], key=key).limit(_NO_LIMIT)
        # Each copy of a row has a priority of its own, or all copies would be drawn together.
        copy = _row_number().over(group_by=rows.key).cast("float64") + (seed + 1) * _SEED_STEP
        rows = rows.mutate(salt=scrambled(copy), digest=(rows.key % _DIGEST_MODULUS).sum().over())
        priority = only_if(rows.key != 0, scrambled(rows.key ^ rows.salt))
        least = rows.select("key", "digest", priority=priority).order_by("priority").limit(size)
        keys, digest = self.fetch(least.select("key", "digest"))
        if not len(keys):
            return None

        rows = self.select(self.columns, key=key)
        rows = rows.filter(is_among(rows.key, keys.unique().to_pylist()))
        rows = rows.mutate(copy=_row_number().over(group_by=rows.key))
        *cells, found = self.fetch(rows.filter(rows.copy == 0).drop("copy"))
        places = pc.index_in(keys, found)
        return None if places.null_count else ([c.take(places) for c in cells], digest[0].as_py())

    def can_draw(self) -> bool:
        """Whether the backend has the functions that an audit needs. No row is read."""
        number = self.columns[0].isnull().cast("int32").cast("float64")
        key, text = row_key([number, number]), number.cast("string")
        needed = [is_among(key, [1, 2]), number.isnan(), text.re_search("0")]
        try:
            self.fetch(self.select(needed, position=_row_number()).limit(0))
        except InputError:
            return False
        return True

    def _least(self, rows: Expr, most: int) -> Ints:
        [positions] = self.fetch(rows.select("position").order_by("position").limit(most))
        return np.asarray(positions.to_numpy())


@dataclass(frozen=True, kw_only=True)
class WarehouseSource(Source):
    """A source that answers queries. Its `read` is for work that needs every row here."""

    warehouse: Warehouse


def _row_number() -> Expr:
    import ibis

    return ibis.row_number()
