"""Gives every row of the table its segment, a batch at a time, inside the table's engine."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from auditor._utils.arrays import Ints
from auditor.errors import InputError
from auditor.io import then
from auditor.segments.records import Segmentation
from auditor.table import Table

SEGMENT = "segment"
#: The name says what they are wherever the file ends up.
SLICE = "arbitrary_slice"

Assign = Callable[[pd.DataFrame], Ints]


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
                np.concatenate([part[SEGMENT] for part in self._labelled(None, self._assigners())])
                if self.segments.count > 1
                else np.full(self.table.rows, self.numbers[0])
            )
        return pd.Series(self._labels, index=self.table.index, name=SEGMENT, copy=True)

    def batches(self, slices: int | None = None) -> Iterator[pd.DataFrame]:
        """The key, or else the row's number from 1, beside its segment and any slice."""
        assigners = self._assigners()
        if slices is not None:
            assigners[SLICE] = self.slicer(slices).assign
        done = 0
        for part in self._labelled(self.table.key, assigners):
            rows = np.arange(done, done + len(part))
            if SEGMENT not in assigners:
                known = self.numbers[0] if self._labels is None else self._labels[rows]
                part.insert(int(self.table.key is not None), SEGMENT, known)
            if self.table.key is None:
                part.insert(0, "row", rows + 1)
            done += len(part)
            yield part

    def _assigners(self) -> dict[str, Assign]:
        """What is sent to the engine. It must not hold the table, and known labels need nothing."""
        if self._labels is not None or self.segments.count == 1:
            return {}
        assign, numbers = self.segments.assign, self.numbers
        return {SEGMENT: lambda batch: numbers[assign(batch)]}

    def _labelled(self, key: str | None, assigners: Mapping[str, Assign]) -> Iterator[pd.DataFrame]:
        done = 0
        for part in then(self.table.batches(), partial(_label, key, assigners)):
            done += len(part)
            if done > self.table.rows:
                break
            yield part
        if done != self.table.rows:
            raise InputError(f"{self.table.name} has changed since its audit. Audit it again.")


def _label(key: str | None, assigners: Mapping[str, Assign], batch: pd.DataFrame) -> pd.DataFrame:
    keys = {f"{key}_key" if key in (SEGMENT, SLICE) else key: batch[key].array} if key else {}
    labels = {name: assign(batch) for name, assign in assigners.items()}
    return pd.DataFrame(keys | labels, index=pd.RangeIndex(len(batch)))
