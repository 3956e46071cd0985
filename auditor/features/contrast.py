"""How well some columns tell two sets of rows apart, and whether they leave a valley between them.

Real groups that columns separate without error also have a valley in those columns. Sides that are
separated without error and without a valley were drawn by a rule: a threshold, a tariff, a model.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from auditor._utils.arrays import Floats, Ints, Mask

#: With fewer rows for each term, or on either side, chance alone lets some rule fit.
ROWS_A_TERM, FEWEST_ROWS = 8, 12
MOST_ROWS = 1000


class Contrast(NamedTuple):
    #: The columns that were used, the most telling first.
    terms: Ints
    #: The Mahalanobis distance between the sides in those columns, with their steps jittered.
    distance: float
    #: The depth of the valley at the border that best tells the sides apart.
    depth: float
    #: The rows on the wrong side, as a share of the smaller side.
    error: float


def contrast(columns: Floats, steps: Floats, side: Mask, most_terms: int) -> Contrast:
    """`columns` have no blanks and a spread of about 1. `steps` has the step of each."""
    columns, side = columns[:MOST_ROWS].astype(float), side[:MOST_ROWS]
    smaller = min(side.sum(), (~side).sum())
    if smaller < FEWEST_ROWS or not columns.size:
        return Contrast(np.zeros(0, int), 0.0, 0.0, 1.0)
    most_terms = min(most_terms, len(side) // ROWS_A_TERM, smaller // 4)
    terms, distance = _select(columns, steps, side, most_terms)
    points = np.column_stack([columns[:, terms], np.ones(len(side))])
    polarities = [(_planes(points, inside), inside) for inside in (side, ~side)]
    errors = [(((points @ p).min(axis=1) > 0) != inside).sum() for p, inside in polarities]
    planes = polarities[int(np.argmin(errors))][0]
    noise = np.random.default_rng(0).standard_normal((len(side), len(terms))) * steps[terms] / 2
    margins = (points @ planes + noise @ planes[:-1]).min(axis=1)
    return Contrast(terms, distance, _depth(margins, len(terms)), min(errors) / smaller)


def own_distances(columns: Floats, steps: Floats, side: Mask) -> Floats:
    """The distance between the sides in each column alone, in jittered standard deviations."""
    one, other = columns[side], columns[~side]
    spread = np.sqrt((one.var(axis=0) + other.var(axis=0) + steps**2 / 2) / 2 + 1e-9)
    distances: Floats = np.abs(one.mean(axis=0) - other.mean(axis=0)) / spread
    return distances


def _select(columns: Floats, steps: Floats, side: Mask, most: int) -> tuple[Ints, float]:
    """Forward selection for Fisher's discriminant, and the distance that it reaches."""
    likely = np.argsort(-own_distances(columns, steps, side))[:100]
    one, other = columns[side][:, likely], columns[~side][:, likely]
    apart = one.mean(axis=0) - other.mean(axis=0)
    within = np.vstack(
        [(part - part.mean(axis=0)) / np.sqrt(2 * len(part)) for part in (one, other)]
    )
    scatter = within.T @ within + np.diag(steps[likely] ** 2 / 4 + 1e-6)
    terms, squared = list[int](), 0.0
    for _ in range(min(most, len(likely))):
        gains = apart**2 / scatter.diagonal().clip(min=1e-7)
        gains[terms] = -1
        terms.append(best := int(gains.argmax()))
        squared += gains[best]
        slopes = scatter[best] / max(scatter[best, best], 1e-7)
        apart, scatter = apart - slopes * apart[best], scatter - np.outer(slopes, scatter[best])
    return likely[terms], float(np.sqrt(squared))


def _planes(points: Floats, inside: Mask) -> Floats:
    """Planes that enclose these rows, as columns of unit normals with the offset last.

    One comes from logistic regression. Where that errs, limits on single columns come before it,
    as in "income over 50 and savings over 45".
    """
    plane, errors = _logistic(points, inside)
    limits, left = [], np.ones(len(points), bool)
    signed = np.hstack([points[:, :-1], -points[:, :-1]])
    floors = signed[inside].min(axis=0)
    while errors and (beyond := signed[left] < floors).sum(axis=0).max() > ROWS_A_TERM:
        at = int(beyond.sum(axis=0).argmax())
        limit = np.zeros(points.shape[1])
        limit[at % (len(limit) - 1)] = 1 if at < len(limit) - 1 else -1
        limit[-1] = -(floors[at] + signed[left, at][beyond[:, at]].max()) / 2
        limits.append(limit)
        left &= signed[:, at] >= floors[at]
    if limits and inside[left].all():
        return np.column_stack(limits)
    if limits:
        last, fewer = _logistic(points[left], inside[left])
        if 2 * fewer < errors:
            return np.column_stack([*limits, last])
    return plane[:, None]


def _logistic(points: Floats, inside: Mask) -> tuple[Floats, int]:
    """The best plane on logistic regression's way to a perfect fit, and the rows that it misses.

    scikit-learn's solvers stop long before such a fit, and each call costs more than all of this.
    """
    weights = np.zeros(points.shape[1])
    best, fewest = weights, len(points) + 1
    for step in range(12):
        chance = expit(points @ weights)
        curvature = (points.T * (chance * (1 - chance))) @ points + 1e-4 * np.eye(len(weights))
        weights = weights + np.linalg.solve(curvature, (inside - chance) @ points)
        if (errors := int(((points @ weights > 0) != inside).sum())) <= fewest:
            best, fewest = weights, errors
        if step and fewest > len(points) / 10:
            break
    return best / max(float(np.linalg.norm(best[:-1])), 1e-9), fewest


def _depth(margins: Floats, terms: int) -> float:
    """How much thinner the rows lie at a border than in the nearer half of its thinner side."""
    sides = [np.abs(margins[rows]) for rows in (margins > 0, margins <= 0)]
    if min(len(side) for side in sides) < 2:
        return 0.0
    reaches = [max(float(np.median(side)), 1e-9) for side in sides]
    beside = min(len(side) / 2 / reach for side, reach in zip(sides, reaches, strict=True))
    # Where a side is several groups, the valley is narrow beside its reach.
    widths = np.min(reaches) / np.array([4, 16])
    # A fitted border dodges about one row for each term, and few rows show nothing.
    near = [(side[:, None] < widths).sum(axis=0) for side in sides]
    middle = 2 * np.minimum(near[0], near[1]) + terms + 2
    return float((1 - middle / (2 * widths * beside)).max().clip(min=0))
