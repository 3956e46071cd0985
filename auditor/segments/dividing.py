"""Divides the sample into segments or slices, in a way that extends to any other row."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from auditor.arrays import Floats, Ints
from auditor.encoding import Encoded
from auditor.encoding.blanks import fill_blanks
from auditor.errors import InputError
from auditor.geometry import consecutive, covariance, k_means, leading, means, nearest
from auditor.segments.finding import find_grouping
from auditor.segments.merging import VALLEY, merge
from auditor.segments.records import Segmentation
from auditor.segments.stability import DRAWN_SHARE, stability
from auditor.separation.cells import Cells
from auditor.separation.cuts import View
from auditor.separation.trials import least_rows, typical

#: Segments are shaped on this many rows: 40 of them in the smallest segment by default.
SHAPING_ROWS = 2000
SLICE_AXES = 10
SLICE_COUNTS = (2, 3, 4)
SLICE_ROUNDS = 20


@dataclass(frozen=True)
class Divider:
    encoded: Encoded
    smallest: float
    seed: int

    @cached_property
    def donors(self) -> Floats:
        return self.encoded.matrix[self.encoded.independent[:SHAPING_ROWS]]

    @cached_property
    def filled(self) -> Floats:
        """The whole sample without blanks."""
        return self._fill(self.encoded.matrix)

    @cached_property
    def rows(self) -> Floats:
        """The rows that shape a division: independent, with no outliers."""
        rows = self.filled[self.encoded.independent[:SHAPING_ROWS]]
        return rows[typical(rows)]

    @cached_property
    def principal(self) -> View:
        """The leading components of all the columns, which is what slices are cut from."""
        return View("principal", leading(covariance(self.rows), SLICE_AXES)[1])

    def whole(self) -> Segmentation:
        labels = np.zeros(len(self.encoded.matrix), int)
        return Segmentation(labels, (1.0,), lambda frame: np.zeros(len(frame), int))

    def segments(self, found: list[View]) -> tuple[Segmentation, View]:
        """The groups, and the view that shows them."""
        rows, layout, rng = self.rows, self.encoded.encoder.layout, np.random.default_rng(self.seed)
        grouping = find_grouping(rows, layout, self.smallest, found, rng)
        view, count = grouping.cells.view, len(grouping.cells.centres)
        # Evidence grows with the root of the rows, so fewer rows are asked for less.
        valley = min([VALLEY, *(0.8 * v for v in grouping.valleys)]) * np.sqrt(DRAWN_SHARE)

        def again(drawn: Ints) -> Ints:
            points = rows[drawn] @ view.axes
            cells = Cells.of(view, points, k_means(points, [count])[0])
            least = least_rows(self.smallest, len(drawn))
            noise = rng.standard_normal(len(drawn), np.float32)
            return merge(cells, rows[drawn], layout, least, noise, valley).assign(rows)

        return self._segmentation(grouping.assign, again, rng), view

    def slices(self, count: int) -> Segmentation:
        """k-means on the leading components, whether or not anything lies between the slices."""
        assign = self._slicing(self.rows, count)
        if len(np.unique(assign(self.rows))) < count:
            raise InputError(f"the table has too few different rows for {count} slices")
        return self._segmentation(
            assign, self._slicing_again(count), np.random.default_rng(self.seed)
        )

    def slice_stability(self) -> float:
        """The least stable slice, at the count of slices where that is highest."""
        rng = np.random.default_rng(self.seed)
        divisions = {count: self._slicing(self.rows, count)(self.rows) for count in SLICE_COUNTS}
        return max(
            float(stability(labels, self._slicing_again(count), rng).min())
            for count, labels in divisions.items()
        )

    def _slicing(self, rows: Floats, count: int) -> Callable[[Floats], Ints]:
        points = rows @ self.principal.axes
        centres = means(points, k_means(points, [count], SLICE_ROUNDS)[0])
        return lambda others: nearest(others @ self.principal.axes, centres)

    def _slicing_again(self, count: int) -> Callable[[Ints], Ints]:
        return lambda drawn: self._slicing(self.rows[drawn], count)(self.rows)

    def _fill(self, matrix: Floats) -> Floats:
        return fill_blanks(matrix, self.donors, self.encoded.encoder.layout, None)

    def _segmentation(
        self,
        assign: Callable[[Floats], Ints],
        again: Callable[[Ints], Ints],
        rng: np.random.Generator,
    ) -> Segmentation:
        labels, shaped = assign(self.filled), assign(self.rows)
        held = np.unique(shaped)
        order = np.argsort(-np.bincount(labels)[held], kind="stable")
        # A part that no shaping row fell in is too small to stand, and goes to the largest.
        numbers = np.zeros(max(labels.max(), held.max()) + 2, int)
        numbers[held[order]] = np.arange(len(held))
        stable = stability(consecutive(shaped), again, rng)[order]

        def label(frame: pd.DataFrame) -> Ints:
            return numbers.take(assign(self._fill(self.encoded.encoder(frame))), mode="clip")

        return Segmentation(numbers[labels], tuple(stable.tolist()), label)
