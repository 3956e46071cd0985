"""The distributed engine: the functions of a batch run on Spark's executors.

Only the DataFrame API is used. Columns are renamed by position at once, so no name of the user's
is ever parsed by Spark.
"""

import itertools
import pickle
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql

from auditor._utils.addresses import complaint
from auditor._utils.names import unique_names
from auditor.errors import InputError
from auditor.io.frames import NAME
from auditor.io.limits import batch_rows, check_width, regrouped
from auditor.io.records import Source
from auditor.io.rows import SORTED_KEYS, Batch, Keys, RemoteSource, Rows, Tally, chained

T = TypeVar("T")
Arrows = Iterator[pa.RecordBatch]

#: A row's id is its partition's number, followed by this many bits of its place there.
_PLACE_BITS = 33
_RESULT = "result binary, keys binary"
_CAUSE = re.compile(r"^(?:Caused by)?:? ?((?:\w+\.)*\w*(?:Error|Exception): .+)", re.MULTILINE)


def open_spark(frame: DataFrame) -> Source:
    if frame.isStreaming:
        raise InputError("A streaming DataFrame has no last row. Audit the table that it fills.")
    with _failures_explained():
        columns = unique_names(frame.columns)
    if not columns:
        raise InputError("The DataFrame has no columns, so there is nothing to compare.")
    check_width("The table", len(columns))
    stored = {name: f"c{place}" for place, name in enumerate(columns)}

    def rows(names: Sequence[str]) -> SparkRows:
        with _failures_explained():
            chosen = frame.toDF(*stored.values()).select(*(stored[name] for name in names))
            return _frozen(chosen, names)

    return RemoteSource(
        NAME, frame.columns, lambda: rows(columns).run(lambda batch: batch.cells), rows=rows
    )


def _frozen(frame: DataFrame, names: Sequence[str]) -> "SparkRows":
    """Runs the query once. A cache would not do: Spark may fill it again with other rows."""
    frame = frame.withColumn("id", sql.monotonically_increasing_id()).localCheckpoint()
    sizes = sorted(frame.groupBy(sql.shiftright("id", _PLACE_BITS)).count().collect())
    ends = list(itertools.accumulate((size for _, size in sizes), initial=0))
    starts = {partition: start for (partition, _), start in zip(sizes, ends, strict=False)}
    step = batch_rows(len(names))
    if ends[-1] <= step:
        # As on the embedded engine, a short table is one batch, on which any check can run.
        frame = frame.coalesce(1).sortWithinPartitions("id")
    return SparkRows(frame, partial(_batches, starts, step))


@dataclass(frozen=True)
class SparkRows(Rows):
    frame: DataFrame
    #: Turns what Spark hands to one task into batches.
    batches: Callable[[Arrows], Iterator[Batch]]

    def run(self, function: Callable[[Batch], T]) -> Iterator[T]:
        return _fetched(_computed(self.frame, self.batches, function))

    def transform(self, function: Callable[[Batch], Batch]) -> Rows:
        return replace(self, batches=chained(self.batches, partial(map, function)))

    def tally(
        self,
        keys: Callable[[Batch], Keys],
        summarise: Callable[[Tally], T],
        beside: Callable[[Batch], Any] = lambda batch: None,
    ) -> tuple[Iterable[T], Iterable[Any]]:
        done = _computed(self.frame, self.batches, beside, lambda batch: (batch.start, keys(batch)))
        besides = list(_fetched(done))
        every = done.select("keys").mapInArrow(_keyed_rows, "key long, position long")
        counted = every.groupBy("key").agg(sql.count("*"), sql.max("position"))
        return _fetched(_computed(counted, _tallies, summarise)), besides

    def release(self) -> None:
        """Spark drops its checkpoints once nothing refers to them."""


def _computed(
    frame: DataFrame,
    parts: Callable[[Arrows], Iterator[Any]],
    function: Callable[[Any], Any],
    keys: Callable[[Any], Any] = lambda part: None,
) -> DataFrame:
    """Both functions' pickled results for each part, which stay on the executors."""

    def row(*values: Any) -> pa.RecordBatch:
        return pa.record_batch([[pickle.dumps(value)] for value in values], ["result", "keys"])

    def task(arrows: Arrows) -> Arrows:
        try:
            for part in parts(arrows):
                yield row(function(part), keys(part))
        except InputError as refusal:
            # Raised here, it would be retried and logged as a crash.
            yield row(refusal, None)
            for _ in arrows:
                pass

    with _failures_explained():
        # Fetching runs one partition at a time, so all are computed first, side by side.
        return frame.mapInArrow(task, _RESULT).localCheckpoint()


def _fetched(computed: DataFrame) -> Iterator[Any]:
    with _failures_explained():
        for (pickled,) in computed.select("result").toLocalIterator(prefetchPartitions=True):
            result = pickle.loads(pickled)
            if isinstance(result, InputError):
                raise result
            yield result


def _batches(starts: dict[int, int], rows: int, arrows: Arrows) -> Iterator[Batch]:
    for *cells, ids in regrouped(arrows, rows):
        partition, place = divmod(ids[0].as_py(), 1 << _PLACE_BITS)
        yield Batch(starts[partition] + place, list(map(_without_zone, cells)))


def _without_zone(cells: pa.Array) -> pa.Array:
    """Spark's timestamps have no zone of their own, although it labels them with the session's."""
    return cells.cast(pa.timestamp("us")) if pa.types.is_timestamp(cells.type) else cells


def _keyed_rows(arrows: Arrows) -> Arrows:
    for arrow in arrows:
        for pickled in arrow["keys"]:
            start, keys = pickle.loads(pickled.as_py())
            places = np.flatnonzero(keys)
            # Spark has no unsigned integers.
            yield pa.record_batch({"key": keys[places].view(np.int64), "position": start + places})


def _tallies(arrows: Arrows) -> Iterator[Tally]:
    for keys, counts, last in regrouped(arrows, SORTED_KEYS):
        yield Tally(keys.to_numpy().view(np.uint64), counts.to_numpy(), last.to_numpy())


@contextmanager
def _failures_explained() -> Iterator[None]:
    """Spark's errors quote the query's plan, which may hold a connection string."""
    try:
        yield
    except Exception as error:
        # By module, since Spark Connect comes without py4j and the classic client without gRPC.
        if not type(error).__module__.startswith(("pyspark", "py4j", "grpc", "_pickle")):
            raise
        cause = complaint((_CAUSE.findall(str(error)) or [error])[-1])
        advice = " Install it on the executors too." * cause.startswith("ModuleNotFoundError")
        raise InputError(f"Spark could not work through the table: {cause}.{advice}") from None
