"""Gives every row of the audited table its segment, a batch at a time, inside its engine."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from operator import attrgetter

import numpy as np
import pandas as pd

from auditor._utils.arrays import Ints
from auditor.io import then
from auditor.keeping.joining import SEGMENT, SLICE, joinable
from auditor.keeping.model import Model
from auditor.table import Table


@dataclass
class Labeller:
    table: Table
    model: Model
    #: The model of so many slices, or of as many as the evidence chooses.
    slicer: Callable[[int | None], Model]
    #: Whether the model is a baseline's, which types the rows in its own way.
    inherited: bool = False
    _labels: Ints | None = None

    def series(self) -> pd.Series:
        if self._labels is None:
            self._labels = self._every(self.model)
        return pd.Series(self._labels, index=self.table.index, name=SEGMENT, copy=True)

    def slices(self, count: int | None) -> pd.Series:
        return pd.Series(self._every(self.slicer(count)), index=self.table.index, name=SLICE)

    def batches(
        self, slices: int | None = None, *, as_text: bool = False
    ) -> Iterator[pd.DataFrame]:
        """What each row is joined on, beside its segment and any slice."""
        self.table.require_unchanged()
        models = {SEGMENT: self.model} | ({} if slices is None else {SLICE: self.slicer(slices)})
        parts = (
            pd.DataFrame(dict(zip(models, labels, strict=True)))
            for labels in zip(*map(self._labelled, models.values()), strict=True)
        )
        return joinable(parts, self.table.find_key(), self.table.row_numbers, as_text=as_text)

    def _every(self, model: Model) -> Ints:
        self.table.require_unchanged()
        if model.count == 1:
            return np.full(self.table.rows, model.numbers[0])
        return np.concatenate(list(self._labelled(model)))

    def _labelled(self, model: Model) -> Iterator[Ints]:
        frames = self.table.batches()
        if self.inherited and model is self.model:
            frames = then(self.table.origin.extract.batches(model.plans), attrgetter("frame"))
        # What is sent to the engine must not hold the table.
        return then(frames, partial(_numbers, model))


def _numbers(model: Model, frame: pd.DataFrame) -> Ints:
    return model.place(frame).numbers if model.count > 1 else np.full(len(frame), model.numbers[0])
