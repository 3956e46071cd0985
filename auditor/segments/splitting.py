"""Splits the rows at their clearest valley, then each side again, until no valley is left."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from auditor._utils.arrays import Floats, Ints, Mask
from auditor.features import Design, telling_columns
from auditor.segments.hills import cut_between_hills
from auditor.separation import (
    CHECKED_PROPOSALS,
    FEWEST_ROWS,
    MOST_PROPOSING,
    NEARLY_EMPTY,
    Cut,
    Proposal,
    View,
    component_views,
    has_neck,
    least_rows,
    measure_separation,
    propose,
    propose_in,
)

#: Cuts are sought on this many rows of a part, so that a small segment has enough of its own.
SEARCHED_ROWS = 2000
#: One group's best cut is seldom worth this much, so below it the search ends without a test.
WORTH_TESTING = 2.0
#: Even the first cut must be worth this much, or it is not the valley that the test saw.
WORTHLESS = 1.0
#: A cut worth this much through a nearly empty gap needs no test either.
BEYOND_DOUBT = 5.0
#: Unless the part has few rows for its columns, or this many blanks: both make gaps of their own.
FEW_BLANKS = 0.1
#: Between the two, and where no hills show, the separation test decides. The table is known to
#: hold groups by now, so less is asked than of the verdict.
CONFIRMING_LEVEL = 0.25
CONFIRMING_SPLITS = 4
SHALLOWEST = 0.35
#: A larger part is not fitted with hills: a few of them cannot single out a small group in it.
MOST_ROWS_FOR_HILLS = 500


@dataclass(frozen=True)
class Split:
    cut: Cut
    #: The score at the bottom of the valley.
    border: float
    #: Whether a mixture found it, not a count of the rows in a valley.
    between_hills: bool = False
    #: The further splits of the left and the right side.
    sides: tuple["Split | None", "Split | None"] = (None, None)

    def goes_right(self, rows: Floats) -> Mask:
        return self.cut.score(rows @ self.cut.view.axes) > self.border

    def among(self, columns: Mask) -> "Split":
        """The same split for wider rows, of which it read these columns."""
        axes = np.zeros((len(columns), self.cut.view.axes.shape[1]), np.float32)
        axes[columns] = self.cut.view.axes
        return replace(self, cut=replace(self.cut, view=replace(self.cut.view, axes=axes)))

    def assign(self, rows: Floats) -> Ints:
        """Numbers the final parts from left to right."""
        right = self.goes_right(rows)
        labels = np.where(right, self.sides[0].parts if self.sides[0] else 1, 0)
        for side, within in zip(self.sides, (~right, right), strict=True):
            if side:
                labels[within] += side.assign(rows[within])
        return labels

    @property
    def parts(self) -> int:
        return len(list(self)) + 1

    def __iter__(self) -> Iterator["Split"]:
        yield self
        for side in filter(None, self.sides):
            yield from side


@dataclass(frozen=True)
class Splitter:
    """Works on positions among its rows, which are independent and hold no outliers."""

    rows: Floats
    #: The same rows with their blanks, which the test fills from within the part that it is given.
    unfilled: Floats
    #: Their numbers as they were written.
    numbers: Floats
    design: Design
    smallest: float
    rng: np.random.Generator

    def split_all(self, found: View | None) -> Split | None:
        """The separation test has seen a valley, in the view `found`, so the first cut stands."""
        part = np.arange(len(self.rows))
        proposals = self._proposals(part) + (self._proposals(part, found) if found else [])
        proposals = sorted((p for p in proposals if p.worth > WORTHLESS), key=lambda p: -p.worth)
        first = self._clearest(part, proposals) or next(iter(proposals), None)
        split = self._without_test(part, first)
        return self._grow(part, split or (_as_split(first) if first else None))

    def split_again(self, split: Split | None, part: Ints) -> Split | None:
        """The same splits, each sought afresh in its own view on these rows."""
        if split is None or len(part) < FEWEST_ROWS:
            return None
        view = split.cut.view
        found = list(map(_as_split, self._proposals(part, view)[:CHECKED_PROPOSALS]))
        if split.between_hills:
            found += filter(None, [self._between_hills(part, [view])])
        if not found:
            return None
        before = split.goes_right(self.rows[part])
        # A view may show several valleys, and which comes first makes no difference.
        redone = max(
            found, key=lambda other: abs(np.mean(other.goes_right(self.rows[part]) == before) - 0.5)
        )
        right = redone.goes_right(self.rows[part])
        sides = split.sides if np.mean(right == before) >= 0.5 else split.sides[::-1]
        return replace(
            redone,
            sides=(
                self.split_again(sides[0], part[~right]),
                self.split_again(sides[1], part[right]),
            ),
        )

    def _grow(self, part: Ints, split: Split | None) -> Split | None:
        if split is None:
            return None
        right = split.goes_right(self.rows[part])
        if right.all() or not right.any():
            return None
        left, other = (self._grow(side, self._next(side)) for side in (part[~right], part[right]))
        return replace(split, sides=(left, other))

    def _next(self, part: Ints) -> Split | None:
        if len(part) < FEWEST_ROWS or self._least_share(part) > 0.5:
            return None
        numbers = self.numbers[part]
        known = telling_columns(self.unfilled[part], numbers)
        if not known.any():
            return None
        unfilled, numbers = self.unfilled[part][:, known], numbers[:, known[: numbers.shape[1]]]
        design = self.design.keeping(known).within(unfilled)
        rows, smallest = self.rows[part][:, known], self._least_share(part)
        split = Splitter(rows, unfilled, numbers, design, smallest, self.rng)._further()
        return split and split.among(known)

    def _further(self) -> Split | None:
        """A split of all these rows, if there is enough evidence for one."""
        part = np.arange(len(self.rows))
        best = self._clearest(part, [p for p in self._proposals(part) if p.worth >= WORTH_TESTING])
        return self._without_test(part, best) or self._if_confirmed(part, best)

    def _without_test(self, part: Ints, best: Proposal | None) -> Split | None:
        """A gap that is beyond doubt, or else a pass between hills."""
        if np.isnan(self.unfilled[part][:, self.design.starts]).mean() >= FEW_BLANKS:
            return None
        strong = best and best.worth >= BEYOND_DOUBT and len(part) >= 2 * self.rows.shape[1]
        if best and strong and best.windows.depth(best.blurred(self.rng)) >= NEARLY_EMPTY:
            return _as_split(best)
        if len(part) > MOST_ROWS_FOR_HILLS:
            return None
        return self._between_hills(part, component_views(self.rows[part], self.design))

    def _if_confirmed(self, part: Ints, best: Proposal | None) -> Split | None:
        if best is None:
            return None
        test, _ = measure_separation(
            self.unfilled[part], self.design, self._least_share(part), self.rng, CONFIRMING_SPLITS
        )
        confirmed = test.p_value < CONFIRMING_LEVEL and test.depth >= SHALLOWEST
        return _as_split(best) if confirmed else None

    def _between_hills(self, part: Ints, views: list[View]) -> Split | None:
        least = self._least_share(part) * len(part)
        found = cut_between_hills(self.rows[part], views, self.design, least)
        return Split(*found, between_hills=True) if found else None

    def _least_share(self, part: Ints) -> float:
        """The smallest segment, as a share of this part."""
        return self.smallest * len(self.rows) / len(part)

    def _proposals(self, part: Ints, view: View | None = None) -> list[Proposal]:
        rows = self.rows[part[: SEARCHED_ROWS if view is None else MOST_PROPOSING]]
        least = least_rows(self._least_share(part), len(rows))
        if view is None:
            return propose(rows, self.design, least, self.rng)
        return propose_in([view], rows, self.design, least, self.rng)

    def _clearest(self, part: Ints, proposals: list[Proposal]) -> Proposal | None:
        rows = self.rows[part[:SEARCHED_ROWS]]
        for proposal in proposals[:CHECKED_PROPOSALS]:
            if not has_neck(proposal, proposal.blurred(self.rng), rows[: len(proposal.scores)]):
                return proposal
        return None


def _as_split(proposal: Proposal) -> Split:
    return Split(proposal.cut, proposal.windows.valley)
