"""Gives every row of the table its segment, a batch at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from auditor.arrays import Ints
from auditor.errors import InputError
from auditor.segments.records import Segmentation
from auditor.table.records import Table

SEGMENT = "segment"
#: The name says what they are wherever the file ends up.
SLICE = "arbitrary_slice"


@dataclass
class Labeller:
    table: Table
    segments: Segmentation
    #: The published number of each segment.
    numbers: Ints
    slicer: Callable[[int], Segmentation]
    _labels: Ints | None = None

    def series(self) -> pd.Series:
        if self._labels is None:
            self._labels = (
                np.concatenate([batch[SEGMENT] for batch in self.batches()])
                if self.segments.count > 1
                else np.full(self.table.rows, self.numbers[0])
            )
        return pd.Series(self._labels, index=self.table.index, name=SEGMENT, copy=True)

    def batches(self, slices: int | None = None) -> Iterator[pd.DataFrame]:
        """The key, or else the row's number from 1, beside its segment and any slice."""
        sliced = None if slices is None else self.slicer(slices)
        key, done = self.table.key, 0
        heading = f"{key}_key" if key in (SEGMENT, SLICE) else key or "row"
        for batch in self.table.batches():
            columns = {
                heading: batch[key].array if key else np.arange(len(batch)) + done + 1,
                SEGMENT: self.numbers[self.segments.assign(batch)]
                if self._labels is None
                else self._labels[done : done + len(batch)],
            }
            if sliced:
                columns[SLICE] = sliced.assign(batch)
            done += len(batch)
            yield pd.DataFrame(columns)
        if done != self.table.rows:
            raise InputError(f"{self.table.name} has changed since its audit. Audit it again.")
