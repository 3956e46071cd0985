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
#: Limits are sought on the most telling columns and on so many of the first, which are numbers.
LIMITED_COLUMNS = 60
#: A valley is a gap from this depth, and there is none under half of it.
GAP = 0.5
#: The Mahalanobis distance from which normal groups hardly overlap.
APART = 4.0


class Rule(NamedTuple):
    terms: int
    #: What rounding and exceptions leave it, as `Contrast.error` counts.
    error: float


#: Real gaps that other columns nearly show too were predicted with errors from 0.05 up.
TARIFF = Rule(4, 0.025)
THRESHOLD = Rule(2, TARIFF.error)
#: A label may come from a model of many columns, which were scaled in ways that we do not know.
MODEL = Rule(14, 0.06)


class Contrast(NamedTuple):
    #: The columns that were used, the most telling first.
    terms: Ints
    #: The Mahalanobis distance between the sides in those columns, with their steps jittered.
    distance: float
    #: The depth of the valley at the border that best tells the sides apart.
    depth: float
    #: The rows on the wrong side, as a share of the smaller side.
    error: float

    @property
    def has_gap(self) -> bool:
        """Few rows cannot show a valley's depth, but sides this far apart must have one."""
        return self.depth > GAP or self.distance > 1.5 * APART


def contrast(columns: Floats, steps: Floats, side: Mask, rule: Rule) -> Contrast:
    """`columns` have no blanks and a spread of about 1. `steps` has the step of each."""
    columns, side = columns[:MOST_ROWS].astype(float), side[:MOST_ROWS]
    smaller = min(side.sum(), (~side).sum())
    if smaller < FEWEST_ROWS or not columns.size:
        return Contrast(np.zeros(0, int), 0.0, 0.0, 1.0)
    most_terms = min(rule.terms, len(side) // ROWS_A_TERM, smaller // 4)
    terms, distance = _select(columns, steps, side, most_terms)
    planes, inside = _logistic(columns[:, terms], side), side
    errors = _errors(columns[:, terms], planes, side)
    limited = np.union1d(terms, np.arange(min(LIMITED_COLUMNS, len(steps))))
    for enclosed in (side, ~side) if errors else ():
        most = min(most_terms, TARIFF.terms)
        places, box = _box(columns[:, limited], steps[limited], enclosed, most)
        # A box has more freedom than a plane, and must do much better.
        wrong = _errors(columns[:, limited[places]], box, enclosed) if len(places) else errors
        if 2 * wrong < errors and wrong <= rule.error * smaller:
            terms, planes, inside, errors = limited[places], box, enclosed, wrong
    points = columns[:, terms]
    jitter = np.minimum(steps[terms], _steps_at_border(points, inside)) / 2
    points = points + jitter * np.random.default_rng(0).standard_normal(points.shape)
    return Contrast(terms, distance, _depth(_margins(points, planes), len(terms)), errors / smaller)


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


def _margins(points: Floats, planes: Floats) -> Floats:
    """How far each row lies inside the planes: columns of unit normals, with the offset last."""
    margins: Floats = (points @ planes[:-1] + planes[-1]).min(axis=1)
    return margins


def _errors(points: Floats, planes: Floats, inside: Mask) -> int:
    return int(((_margins(points, planes) > 0) != inside).sum())


def _box(points: Floats, steps: Floats, inside: Mask, most: int) -> tuple[Ints, Floats]:
    """Limits that enclose these rows, as in "age from 18 to 65": their columns and planes."""
    signed, left = np.hstack([points, -points]), ~inside
    floors = signed[inside].min(axis=0)
    beyond, limits = signed < floors, dict[int, float]()
    while len(limits) < most and (excluded := beyond[left].sum(axis=0)).max() > ROWS_A_TERM:
        # Of limits that do equally well, the one in the widest gap speaks for the columns.
        best = np.flatnonzero(excluded == excluded.max())
        gaps = floors[best] - np.where(beyond[:, best], signed[:, best], -np.inf)[left].max(axis=0)
        widest = np.argmax(gaps - np.tile(steps, 2)[best])
        at = int(best[widest])
        limits[at] = floors[at] - gaps[widest] / 2
        left &= ~beyond[:, at]
    upper, places = np.divmod(np.array(list(limits), int), points.shape[1])
    return places, np.vstack([np.diag(1.0 - 2 * upper), -np.array([*limits.values()])])


def _steps_at_border(points: Floats, side: Mask) -> Floats:
    """The step in each column at the value where it best parts the sides.

    A logged count has long steps among its lowest values, which say nothing of a border higher up.
    """
    steps = []
    for column in points.T:
        lower = side if column[side].mean() < column[~side].mean() else ~side
        levels, counts = np.unique(column, return_counts=True)
        # A lone value may be the noise that stands for a blank.
        levels = np.r_[-np.inf, levels[counts > 1], np.inf]
        at = int(np.searchsorted(levels, np.sort(column)[lower.sum()]))
        steps.append(levels[at] - levels[at - 1])
    return np.array(steps)


def _logistic(points: Floats, inside: Mask) -> Floats:
    """The best plane on logistic regression's way to a perfect fit.

    scikit-learn's solvers stop long before such a fit, and each call costs more than all of this.
    """
    points = np.column_stack([points, np.ones(len(points))])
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
    return best[:, None] / max(float(np.linalg.norm(best[:-1])), 1e-9)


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
