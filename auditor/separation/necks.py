"""Looks for a dense path through a valley, which makes it a bend in one population.

A ring, a horseshoe or a banana shows a valley along some cut, because only a narrow neck crosses
the middle. Few rows lie in that neck, but they are as crowded as the rows on either side.
"""

import numpy as np

from auditor.arrays import Floats, Mask
from auditor.geometry import covariance, leading, squared_distances
from auditor.separation.cuts import View
from auditor.separation.windows import Windows

#: A neck this crowded, against the less crowded side, always joins the sides.
JOINED = 0.85
#: A less crowded one does if it is this much denser than the valley as a whole. Between two round
#: groups the two are about equal; where a ring is cut they differ by 0.4 or more.
NARROW = 0.33
THINNEST_NECK = 0.55
#: A space in which rows have fewer neighbours than this says nothing about density.
FEWEST_NEIGHBOURS = 2
#: The reach of a row's crowd, as a share of the distance from the valley to the nearer side.
REACH = 0.25
MOST_ROWS = 2000
PROBES = 80
#: The directions that may set a neck apart are sought among this many components.
COMPONENTS = 8
#: Chance alone often puts a row or two in each third of a wide gap.
FEWEST_IN_THIRD = 3


def has_neck(scores: Floats, windows: Windows, rows: Floats, view: View) -> bool:
    valley = 1 - windows.depth(scores)
    return _neck(scores, windows, rows, view) >= np.clip(valley + NARROW, THINNEST_NECK, JOINED)


def _neck(scores: Floats, windows: Windows, rows: Floats, view: View) -> float:
    """How crowded the rows are all the way across the valley, as a share of the sides."""
    scores, rows = scores[:MOST_ROWS], rows[:MOST_ROWS]
    place = windows.place(scores)
    third = np.searchsorted(np.linspace(*windows.edges[2:4], 4), scores, side="right")
    zones = [place == 0, place == 2, third == 1, third == 2, third == 3]
    if min(zone.sum() for zone in zones) < FEWEST_IN_THIRD:
        return 0.0
    centre = windows.edges[2:4].mean()
    reach = REACH * min(centre - np.median(scores[zones[0]]), np.median(scores[zones[1]]) - centre)
    densest = 0.0
    for space in [rows @ view.axes, *_spaces(scores, rows, place)]:
        crowds = [_crowd(space / reach, zone) for zone in zones]
        if min(crowds[:2]) >= FEWEST_NEIGHBOURS:
            densest = max(densest, min(crowds[2:]) / min(crowds[:2]))
    return densest


def _spaces(scores: Floats, rows: Floats, place: np.ndarray) -> list[Floats]:
    """The score beside each direction in which the middle rows stand apart or spread out.

    In all the columns at once every row is about as crowded as any other, valley or not.
    """
    inside, middle = place >= 0, place == 1
    sides = inside & ~middle
    rows = rows - rows[inside].mean(axis=0)
    along = scores - scores[inside].mean()
    size = along[inside].std()
    across = rows - np.outer(along, along[inside] @ rows[inside] / (along[inside] @ along[inside]))
    variances, axes = leading(covariance(across[inside]), COMPONENTS)
    kept = variances > max(1e-4 * variances[0], 1e-8)
    if not kept.any():
        return []
    white = across @ (axes[:, kept] / np.sqrt(variances[kept]))
    apart = white[middle].mean(axis=0) - white[sides].mean(axis=0)
    spread = leading(covariance(white[middle]) - covariance(white[sides]), 1)[1][:, 0]
    directions = apart / max(np.linalg.norm(apart), 1e-9), spread
    return [np.column_stack([along, white @ direction * size]) for direction in directions]


def _crowd(space: Floats, zone: Mask) -> float:
    """The kernel density around a typical row of the zone, not counting that row."""
    squares = squared_distances(space[zone][:PROBES], space)
    return float(np.median(np.exp(-np.minimum(squares, 50) / 2).sum(axis=1) - 1))
