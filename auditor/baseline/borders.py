"""Whether neighbouring segments are still set apart: how many rows lie on the border between them.

The borders were drawn before today's rows were seen, so all of those are held out.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from auditor._utils.arrays import Floats, Mask
from auditor._utils.geometry import squared_distances
from auditor.baseline.chance import Chance
from auditor.keeping import Placed
from auditor.segments import FEWEST_ROWS

#: A row is on the border within this share of the way from there to its segment's median row, and
#: in the segment's core as near to that row.
WINDOW = 1 / 3
#: A gap has filled when its share of the two segments' rows has grown by this factor, and it is at
#: least this dense beside the thinner core.
GROWN, DENSE = 2, 0.7


@dataclass(frozen=True)
class Border:
    segments: tuple[int, int]
    #: How far each segment's median row lay from the border.
    distances: tuple[float, float]
    #: The rows of both segments, and those of them that lay on the border.
    rows: int
    between: int


class _Ruler:
    """Measures rows against the borders between a model's segments."""

    def __init__(self, placed: Placed, among: Mask) -> None:
        prototypes, matrix = placed.model.segmenter.prototypes, placed.matrix[among]
        self.numbers, self.owners = placed.numbers[among], prototypes.owners
        # A blank counts as it does when the row is labelled.
        filled = np.where(np.isnan(matrix), prototypes.centres[placed.nearest[among]], matrix)
        places = prototypes.centres @ prototypes.axes
        self.squares = squared_distances(filled @ prototypes.axes, places)
        self.lengths = np.sqrt(squared_distances(places, places)).clip(min=1e-6)

    def neighbours(self) -> list[tuple[int, int]]:
        """The pairs of segments that are the nearest two for several rows."""
        others = np.where(self.owners == self.numbers[:, None], np.inf, self.squares)
        pairs = np.sort([self.numbers, self.owners[others.argmin(axis=1)]], axis=0)
        counts = Counter(zip(*pairs.tolist(), strict=True))
        return sorted((a, b) for (a, b), rows in counts.items() if a != b and rows >= FEWEST_ROWS)

    def distances(self, own: int, other: int) -> Floats:
        """How far each row of one segment lies from its border with another."""
        squares = self.squares[self.numbers == own]
        near, far = (
            np.where(self.owners == n, squares, np.inf).argmin(axis=1) for n in (own, other)
        )
        rows = np.arange(len(squares))
        return np.asarray(
            (squares[rows, far] - squares[rows, near]) / (2 * self.lengths[near, far])
        )


def find_borders(placed: Placed) -> tuple[Border, ...]:
    ruler, borders = _Ruler(placed, np.ones(len(placed.matrix), bool)), []
    for pair in ruler.neighbours():
        sides = ruler.distances(*pair), ruler.distances(*pair[::-1])
        if min(map(len, sides)) < FEWEST_ROWS:
            continue
        first, second = (max(float(np.median(side)), 1e-6) for side in sides)
        between = (sides[0] < WINDOW * first).sum() + (sides[1] < WINDOW * second).sum()
        borders.append(Border(pair, (first, second), sum(map(len, sides)), int(between)))
    return tuple(borders)


def merged_segments(
    borders: Sequence[Border], placed: Placed, among: Mask, chance: Chance
) -> set[int]:
    """The segments on either side of a gap that has filled, in the rows `among` the placed ones."""
    ruler, merged = _Ruler(placed, among), set[int]()
    for border in borders:
        pair, medians = border.segments, np.array(border.distances)
        sides = [ruler.distances(*pair) / medians[0], ruler.distances(*pair[::-1]) / medians[1]]
        rows, between = sum(map(len, sides)), sum(int((side < WINDOW).sum()) for side in sides)
        cores = np.array([(np.abs(side - 1) < WINDOW).sum() for side in sides]) / (2 * medians)
        then, now = border.between / border.rows, between / max(rows, 1)
        is_filled = now >= GROWN * then and between / medians.sum() >= DENSE * cores.min()
        if is_filled and chance.differ(then, border.rows, now, rows, len(borders)):
            merged.update(pair)
    return merged
