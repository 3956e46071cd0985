"""Gives every row of the table its segment, a batch at a time, inside the table's engine."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from auditor._utils.arrays import Ints
from auditor.io import then
from auditor.segments.records import Segmentation
from auditor.table import Table

ROW, SEGMENT = "row", "segment"
#: The name says what they are wherever the file ends up.
SLICE = "arbitrary_slice"

Assign = Callable[[pd.DataFrame], Ints]


@dataclass
class Labeller:
    table: Table
    segments: Segmentation
    #: The published number of each segment.
    numbers: Ints
    slicer: Callable[[int | None], Segmentation]
    _labels: Ints | None = None

    def series(self) -> pd.Series:
        if self._labels is None:
            self.table.require_unchanged()
            self._labels = (
                np.concatenate([part[SEGMENT] for part in self._labelled({})])
                if self.segments.count > 1
                else np.full(self.table.rows, self.numbers[0])
            )
        return pd.Series(self._labels, index=self.table.index, name=SEGMENT, copy=True)

    def slices(self, count: int | None) -> pd.Series:
        self.table.require_unchanged()
        parts = self._labelled({SLICE: self.slicer(count).assign})
        labels = np.concatenate([part[SLICE] for part in parts])
        return pd.Series(labels, index=self.table.index, name=SLICE)

    def batches(
        self, slices: int | None = None, *, as_text: bool = False
    ) -> Iterator[pd.DataFrame]:
        """What each row is joined on, beside its segment and any slice.

        That is the table's key, or else the row's number. Both are given for a text file in which
        some keys will be guarded against spreadsheets.
        """
        self.table.require_unchanged()
        key, done = self.table.find_key(), 0
        sliced = {} if slices is None else {SLICE: self.slicer(slices).assign}
        keys = key.batches() if key else None
        for part in self._labelled(sliced):
            if key is None or (as_text and key.needs_guard):
                part.insert(0, ROW, self.table.row_numbers(np.arange(done, done + len(part))))
            if key and keys:
                name = f"{key.name}_key" if key.name in (*part.columns, SLICE) else key.name
                part.insert(0, name, pd.Series(pd.arrays.ArrowExtensionArray(next(keys))))
            done += len(part)
            yield part

    def _labelled(self, others: Mapping[str, Assign]) -> Iterator[pd.DataFrame]:
        """Each batch's segments, and its labels from the other assigners."""
        assign, numbers, known = self.segments.assign, self.numbers, self._labels
        # What is sent to the engine must not hold the table, and known labels need nothing.
        assigners = dict(others)
        if known is None and self.segments.count > 1:
            assigners = {SEGMENT: lambda batch: numbers[assign(batch)], **others}
        done = 0
        for part in then(self.table.batches(), partial(_label, assigners)):
            if SEGMENT not in assigners:
                part.insert(0, SEGMENT, numbers[0] if known is None else known[done:][: len(part)])
            done += len(part)
            yield part


def _label(assigners: Mapping[str, Assign], batch: pd.DataFrame) -> pd.DataFrame:
    labels = {name: assign(batch) for name, assign in assigners.items()}
    return pd.DataFrame(labels, index=pd.RangeIndex(len(batch)))
