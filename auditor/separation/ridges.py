"""Looks for a dense path through a valley, which makes it a bend in one population.

A ring, a horseshoe or a banana shows a valley along some cut, because only a narrow ridge crosses
the middle. Few rows lie in that ridge, but they are as crowded as the rows on either side.
"""

import statistics

import numpy as np

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.geometry import covariance, leading, squared_distances
from auditor.separation.proposals import Proposal

#: A ridge this crowded, against the less crowded side, always joins the sides.
JOINED = 0.85
#: A less crowded one does if it is this much denser than the valley as a whole. Between two round
#: groups the two are about equal; where a ring is cut they differ by 0.4 or more.
NARROW = 0.33
THINNEST_RIDGE = 0.55
#: A ridge with fewer neighbours than about this says nothing about density.
FEWEST_NEIGHBOURS = 2
#: The reach of a row's crowd, as a share of the distance from the valley to the nearer side.
REACH = 0.25
#: Middle rows this close to the line between the sides, against the sides' own rows, are a waist.
WAIST = 0.55
#: Unless it is this crowded under a kernel that also feels its width. Then the sides are no wider
#: than the waist, and all are one winding band.
BAND = 0.8
#: With more neighbours than this, the reach shrinks.
ENOUGH_NEIGHBOURS = 15
MOST_ROWS = 2000
PROBES = 80
#: The directions that may set a ridge apart are sought among this many components.
COMPONENTS = 8
MOST_COLUMNS = 30
#: In standard deviations of a column. Less than this is what rounding leaves of the score itself.
LEAST_SPREAD = 0.02
#: Chance alone often puts a row or two in each third of a wide gap. So few make a ridge only if
#: they are as crowded as the sides.
FEWEST_IN_THIRD = 3


def has_ridge(proposal: Proposal, scores: Floats, rows: Floats) -> bool:
    """`scores` are the jittered scores of these rows."""
    scores, rows = scores[:MOST_ROWS], rows[:MOST_ROWS]
    valley = 1 - proposal.windows.depth(scores)
    return _ridge(proposal, scores, rows) >= float(np.clip(valley + NARROW, THINNEST_RIDGE, JOINED))


def _ridge(proposal: Proposal, scores: Floats, rows: Floats) -> float:
    """How crowded the rows are all the way across the valley, as a share of the sides."""
    windows = proposal.windows
    place = windows.place(scores)
    third = np.searchsorted(
        np.linspace(windows.edges[2], windows.edges[3], 4), scores, side="right"
    )
    zones = [place == 0, place == 2, third == 1, third == 2, third == 3]
    fewest = min(zone.sum() for zone in zones)
    if not fewest:
        return 0.0
    centre = windows.valley
    reach = REACH * min(centre - np.median(scores[zones[0]]), np.median(scores[zones[1]]) - centre)
    densest = 0.0
    # In the cut's own view, a row that only the jitter put in the middle is still among its own.
    points = rows @ proposal.cut.view.axes
    own_view = [points] if proposal.jitter < reach / 3 else []
    for space in own_view + _spaces(scores, proposal.cut.score(points), rows, place):
        ridge, side = _crowds(space / reach, zones)
        if _is_waist(space, place):
            if ridge < BAND * side:
                continue
        elif side > ENOUGH_NEIGHBOURS:
            # A kernel wider than a thin shape measures its width as well as its density.
            finer = (side / ENOUGH_NEIGHBOURS) ** (1 / space.shape[1])
            ridge, side = _crowds(space / reach * finer, zones)
        densest = max(densest, ridge / side)
    return densest if fewest >= FEWEST_IN_THIRD or densest >= 1 else 0.0


def _spaces(scores: Floats, unjittered: Floats, rows: Floats, place: Ints) -> list[Floats]:
    """The score beside each direction in which the middle rows stand apart or spread out.

    In all the columns at once every row is about as crowded as any other, valley or not.
    """
    inside, middle = place >= 0, place == 1
    sides = inside & ~middle
    rows = rows - rows[inside].mean(axis=0)
    size = scores[inside].std()
    # Against the jittered score, what is left of a column would give the jitter away.
    along = unjittered - unjittered[inside].mean()
    slopes = along[inside] @ rows[inside] / max(along[inside] @ along[inside], 1e-9)
    across = rows - np.outer(along, slopes)
    variances, axes = leading(covariance(across[inside]), COMPONENTS)
    kept = variances > LEAST_SPREAD**2
    if not kept.any():
        return []
    white = across @ (axes[:, kept] / np.sqrt(variances[kept]))
    apart = white[middle].mean(axis=0) - white[sides].mean(axis=0)
    spread = leading(covariance(white[middle]) - covariance(white[sides]), 1)[1][:, 0]
    others = [white @ apart / max(np.linalg.norm(apart), 1e-9), white @ spread]
    columns = across[:, :MOST_COLUMNS]
    varied = columns[:, columns[inside].std(axis=0) > LEAST_SPREAD]
    others.append(_most_unlike(np.hstack([white, varied]), middle, sides))
    return [np.column_stack([scores, other * size]) for other in others]


def _most_unlike(columns: Floats, middle: Mask, sides: Mask) -> Floats:
    """The scaled column whose histogram differs most, as it does where several ridges cross."""
    scaled = columns / columns[middle | sides].std(axis=0)
    bins = (scaled * 3 + 8).clip(0, 15).astype(int) + 16 * np.arange(columns.shape[1])
    one, other = (
        np.bincount(bins[rows].ravel(), minlength=16 * columns.shape[1]) / rows.sum()
        for rows in (middle, sides)
    )
    unlike: Floats = scaled[:, np.abs(one - other).reshape(-1, 16).sum(axis=1).argmax()]
    return unlike


def _is_waist(space: Floats, place: Ints) -> bool:
    """Whether the ridge runs straight between two wider bodies: groups that only touch."""
    left, right = (space[place == side].mean(axis=0) for side in (0, 2))
    line = (right - left) / max(np.linalg.norm(right - left), 1e-9)
    offsets = space - left
    off_line = (offsets**2).sum(axis=1) - (offsets @ line) ** 2
    sides = min(off_line[place == side].mean() for side in (0, 2))
    return space.shape[1] > 1 and bool(off_line[place == 1].mean() < WAIST**2 * sides)


def _crowds(space: Floats, zones: list[Mask]) -> tuple[float, float]:
    """The least crowd along the ridge, and that of the less crowded side.

    A zone's crowd is the kernel density around its typical row, not counting that row.
    """
    space = (space * np.sqrt(0.5)).astype(np.float32)
    crowds = []
    for zone in zones:
        kernel = squared_distances(space[zone][:PROBES], space)
        # Further out the kernel is nothing, and numbers that small are slow.
        np.exp(np.negative(kernel, out=kernel).clip(-25, 0, out=kernel), out=kernel)
        crowds.append(statistics.median((kernel @ np.ones(len(space), np.float32)).tolist()) - 1)
    return min(crowds[2:]), max(min(crowds[:2]), FEWEST_NEIGHBOURS)
