"""Splits the rows at their clearest valley, then each side again, until no valley is left."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from auditor.arrays import Floats, Ints, Mask
from auditor.encoding.encoder import Layout
from auditor.separation import FEWEST_ROWS, NEARLY_EMPTY, measure_separation
from auditor.separation.cuts import Cut, View
from auditor.separation.necks import has_neck
from auditor.separation.proposals import Proposal, propose, propose_in
from auditor.separation.trials import CHECKED_PROPOSALS, MOST_PROPOSING, least_rows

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
#: Between the two, the separation test decides. The table is known to hold groups by now, so
#: less is asked than of the verdict.
CONFIRMING_LEVEL = 0.25
CONFIRMING_SPLITS = 4
SHALLOWEST = 0.35


@dataclass(frozen=True)
class Split:
    cut: Cut
    #: The score at the bottom of the valley.
    border: float
    #: The further splits of the left and the right side.
    sides: tuple["Split | None", "Split | None"] = (None, None)

    def goes_right(self, rows: Floats) -> Mask:
        return self.cut.score(rows @ self.cut.view.axes) > self.border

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
    layout: Layout
    smallest: float
    rng: np.random.Generator

    def split_all(self, found: list[View]) -> Split | None:
        """The separation test has seen a valley, in the views `found`, so the first cut stands."""
        part = np.arange(len(self.rows))
        proposals = [p for view in (None, *found[:1]) for p in self._proposals(part, view)]
        proposals = sorted((p for p in proposals if p.worth > WORTHLESS), key=lambda p: -p.worth)
        return self._split(part, self._clearest(part, proposals) or next(iter(proposals), None))

    def split_again(self, split: Split | None, part: Ints) -> Split | None:
        """The same splits, each sought afresh in its own view on these rows."""
        if split is None or len(part) < FEWEST_ROWS:
            return None
        proposals = self._proposals(part, split.cut.view)
        if not proposals:
            return None
        before = split.goes_right(self.rows[part])
        # A view may show several valleys, and which comes first makes no difference.
        redone = max(
            map(_as_split, proposals[:CHECKED_PROPOSALS]),
            key=lambda other: abs(np.mean(other.goes_right(self.rows[part]) == before) - 0.5),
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

    def _split(self, part: Ints, proposal: Proposal | None) -> Split | None:
        if proposal is None:
            return None
        split = _as_split(proposal)
        right = split.goes_right(self.rows[part])
        if right.all() or not right.any():
            return None
        left, other = (
            self._split(side, self._confirmed(side)) for side in (part[~right], part[right])
        )
        return replace(split, sides=(left, other))

    def _confirmed(self, part: Ints) -> Proposal | None:
        smallest = self.smallest * len(self.rows) / len(part)
        if len(part) < FEWEST_ROWS or smallest > 0.5:
            return None
        layout = self.layout.within(self.unfilled[part])
        proposals = replace(self, layout=layout)._proposals(part)
        best = self._clearest(part, [p for p in proposals if p.worth >= WORTH_TESTING])
        if best is None:
            return None
        trusted = (
            len(part) >= 2 * self.rows.shape[1]
            and np.isnan(self.unfilled[part]).mean() < FEW_BLANKS
        )
        plain = (
            best.worth >= BEYOND_DOUBT
            and best.windows.depth(best.blurred(self.rng)) >= NEARLY_EMPTY
        )
        if trusted and plain:
            return best
        test, _ = measure_separation(
            self.unfilled[part], layout, smallest, self.rng, CONFIRMING_SPLITS
        )
        return best if test.p_value < CONFIRMING_LEVEL and test.depth >= SHALLOWEST else None

    def _proposals(self, part: Ints, view: View | None = None) -> list[Proposal]:
        rows = self.rows[part[: SEARCHED_ROWS if view is None else MOST_PROPOSING]]
        least = least_rows(self.smallest * len(self.rows) / len(part), len(rows))
        if view is None:
            return propose(rows, self.layout, least, self.rng)
        return propose_in([view], rows, self.layout, least, self.rng)

    def _clearest(self, part: Ints, proposals: list[Proposal]) -> Proposal | None:
        rows = self.rows[part[:SEARCHED_ROWS]]
        for proposal in proposals[:CHECKED_PROPOSALS]:
            if not has_neck(proposal, proposal.blurred(self.rng), rows[: len(proposal.scores)]):
                return proposal
        return None


def _as_split(proposal: Proposal) -> Split:
    return Split(proposal.cut, proposal.windows.valley)
