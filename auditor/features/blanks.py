"""Fills blanks from similar rows. A mean would put a false spike between the groups."""

import numpy as np

from auditor._utils.arrays import Floats
from auditor._utils.geometry import smallest
from auditor.features.design import Design

MOST_DONORS = 800
#: Donors tried for each row, nearest first, before a blank goes to any donor that has the value.
NEAREST_DONORS = 12
#: Noise on a borrowed number, in standard deviations. Without it the donors' own chance gaps
#: would repeat in the rows that borrow from them.
BORROWED_NOISE = 0.1
#: A number with a step this long has no say in who is nearest. Rows at its spike would all borrow
#: from the few donors at the edge of the rest, and make a clump.
FAR_STEP = 1.0
BLOCK_ROWS = 5000


def fill_blanks(matrix: Floats, donors: Floats, design: Design, rng: np.random.Generator) -> Floats:
    """Each blank takes the value of the nearest donor that has one."""
    blank = np.isnan(matrix)
    needy = np.flatnonzero(blank.any(axis=1))
    if not len(needy):
        return matrix
    donors = donors[:MOST_DONORS]
    has = ~np.isnan(donors)
    values = np.nan_to_num(donors).astype(np.float32)
    variances = (values**2).sum(axis=0) / np.maximum(has.sum(axis=0), 1)
    # A donor's own blank counts as a typical difference, or sparse donors would seem nearest.
    squares = np.where(has, values**2, variances).astype(values.dtype)
    filled, heeded = np.nan_to_num(matrix), np.ones(matrix.shape[1], np.float32)
    heeded[: design.numbers] = design.steps[: design.numbers] < FAR_STEP
    for rows in np.array_split(needy, -(-len(needy) // BLOCK_ROWS)):
        distances = (~blank[rows] * heeded) @ squares.T - 2 * (filled[rows] * heeded) @ values.T
        # Rows that tie, as on categories alone, must not all borrow from one donor.
        noise = rng.random((64, len(donors)), np.float32) * np.float32(0.01)
        distances += noise[rng.integers(64, size=len(rows))]
        closest, _ = smallest(distances.copy(), min(NEAREST_DONORS, len(donors)))
        # The indicators of a category are blank together, so they borrow together.
        for at in np.flatnonzero(blank[np.ix_(rows, design.starts)].any(axis=0)):
            start, end = design.starts[at], design.ends[at]
            lacking = np.flatnonzero(blank[rows, start])
            offers = has[closest[lacking], start]
            donor, unmet = closest[lacking, offers.argmax(axis=1)], ~offers.any(axis=1)
            donor[unmet] = np.where(has[:, start], distances[lacking[unmet]], np.inf).argmin(axis=1)
            filled[rows[lacking], start:end] = values[donor, start:end]
    row, column = np.nonzero(blank[:, : design.numbers])
    # The few donors of a sparse column are smoothed more, at the usual rate for a density.
    widths = np.maximum(BORROWED_NOISE, blank.mean(axis=0) * has.sum(axis=0).clip(1) ** -0.2)
    filled[row, column] += widths[column] * rng.standard_normal(len(row))
    return filled
