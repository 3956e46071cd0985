"""Divides the sample into segments or slices, in a way that extends to any other row."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from auditor._utils.arrays import Floats, Ints
from auditor._utils.geometry import consecutive, covariance, k_means, leading, means, nearest
from auditor.config import MOST_SLICES
from auditor.errors import InputError
from auditor.features import MOST_DONORS, Encoded, fill_blanks
from auditor.segments.records import Segmentation
from auditor.segments.splitting import Split, Splitter
from auditor.segments.stability import stability
from auditor.separation import MOST_AXES, View, typical

#: Segments are shaped on this many rows: 120 of them in the smallest segment by default.
SHAPING_ROWS = 6000
SLICE_AXES = 10
SLICE_COUNTS = (2, 3, 4)
SLICE_ROUNDS = 20


@dataclass(frozen=True)
class Divider:
    encoded: Encoded
    smallest: float
    seed: int

    @cached_property
    def _fill(self) -> Callable[[Floats], Floats]:
        donors = self.encoded.matrix[self.encoded.independent[:MOST_DONORS]]
        return partial(fill_blanks, donors=donors, design=self.encoded.encoder.design, rng=None)

    @cached_property
    def filled(self) -> Floats:
        """The whole sample without blanks."""
        return self._fill(self.encoded.matrix)

    @cached_property
    def shaping(self) -> Ints:
        """The rows that shape a division: independent, with no outliers."""
        first = self.encoded.independent[:SHAPING_ROWS]
        return first[typical(self.filled[first])]

    @cached_property
    def rows(self) -> Floats:
        return self.filled[self.shaping]

    @cached_property
    def principal(self) -> View:
        """The leading components of all the columns, which is what slices are cut from."""
        return View("principal", leading(covariance(self.rows), SLICE_AXES)[1])

    def segments(self, found: View | None) -> tuple[Segmentation, View]:
        """The groups, and a view that shows them. `found` is the separation test's view."""
        rng, design = np.random.default_rng(self.seed), self.encoded.encoder.design
        unfilled, numbers = self.encoded.matrix[self.shaping], self.encoded.numbers[self.shaping]
        splitter = Splitter(self.rows, unfilled, numbers, design, self.smallest, rng)
        tree = splitter.split_all(found)
        if tree is None:
            return Segmentation.whole(len(self.filled)), self.principal

        def again(drawn: Ints) -> Ints:
            redone = splitter.split_again(tree, drawn)
            return redone.assign(self.rows) if redone else np.zeros(len(self.rows), int)

        return self._segmentation(tree.assign, again, rng), self._joint_view(tree)

    def _joint_view(self, tree: Split) -> View:
        """The axes of every split side by side, each split with the same spread."""
        views = [split.cut.view.axes for split in tree]
        spreads = [np.sqrt((self.rows @ axes).var(axis=0).sum()) for axes in views]
        axes = np.hstack([axes / spread for axes, spread in zip(views, spreads, strict=True)])
        return View("splits", axes @ leading(covariance(self.rows @ axes), MOST_AXES)[1])

    def slices(self, count: int) -> Segmentation:
        """k-means on the leading components, whether or not anything lies between the slices."""
        if count not in range(2, MOST_SLICES + 1):
            raise InputError(f"The slices must number from 2 to {MOST_SLICES}, not {count}.")
        assign = self._slicing(self.rows, count)
        if len(np.unique(assign(self.rows))) < count:
            raise InputError(f"The table has too few different rows for {count} slices.")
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
        axes = self.principal.axes
        points = rows @ axes
        centres = means(points, k_means(points, [count], SLICE_ROUNDS)[0])
        return lambda others: nearest(others @ axes, centres)

    def _slicing_again(self, count: int) -> Callable[[Ints], Ints]:
        return lambda drawn: self._slicing(self.rows[drawn], count)(self.rows)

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

        encoder, fill = self.encoded.encoder, self._fill

        # This is sent to Spark's executors, so it must not hold `self` and with it the sample.
        def label(frame: pd.DataFrame) -> Ints:
            return numbers.take(assign(fill(encoder(frame))), mode="clip")

        return Segmentation(numbers[labels], tuple(stable.tolist()), label)
