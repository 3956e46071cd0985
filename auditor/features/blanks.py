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
        row, column = np.nonzero(blank[rows])
        offers = has[closest[row], column[:, None]]
        donor = closest[row, offers.argmax(axis=1)]
        for unmet in np.unique(column[~offers.any(axis=1)]):
            cells = np.flatnonzero((column == unmet) & ~offers.any(axis=1))
            donor[cells] = np.where(has[:, unmet], distances[row[cells]], np.inf).argmin(axis=1)
        filled[rows[row], column] = values[donor, column]
    row, column = np.nonzero(blank[:, : design.numbers])
    # The few donors of a sparse column are smoothed more, at the usual rate for a density.
    widths = np.maximum(BORROWED_NOISE, blank.mean(axis=0) * has.sum(axis=0).clip(1) ** -0.2)
    filled[row, column] += widths[column] * rng.standard_normal(len(row))
    return filled
