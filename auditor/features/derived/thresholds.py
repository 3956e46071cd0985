"""Finds flags and tiers that thresholds on several numbers set, such as "eligible" or "at risk".

Each repeats what the numbers say and adds a jump, so a few of them tear one population apart.
"""

import numpy as np
from scipy.special import expit

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.geometry import standardised, varying

#: A flag or tier has at most this many levels.
MOST_LEVELS = 6
ROWS = 1000
#: Rules are sought for this many at most, each correlating this much with some number.
MOST_FLAGS = 20
LEAST_LIKENESS = 0.2
#: The numbers that go most with a level are tried as its terms.
MOST_TERMS = 10
#: With fewer rows a term on either side, chance alone lets some threshold fit.
ROWS_A_TERM = 4
FEWEST_IN_SIDE = 25
#: The share of the smaller side that a rule may get wrong, as rounding makes it.
WRONG = 0.02
#: The share of a level's variance that a straight line explains. A threshold through one hill gives
#: at most 0.75. More means that the numbers leave a gap there, and that the level names a group.
EXPLAINED = (0.12, 0.78)
NEWTON_STEPS = 14
#: The share of rows in which a number must have a value to be a term.
KNOWN = 0.8


def find_thresholded(
    values: Floats, is_number: Mask, distinct: Ints, among: Ints
) -> dict[int, list[int]]:
    """Maps each flag or tier that a rule sets to the numbers in that rule."""
    values = values[:ROWS]
    usable = (
        np.isin(np.arange(len(distinct)), among)
        & is_number
        & (distinct > 2)
        & ((~np.isnan(values)).mean(axis=0) >= KNOWN)
    )
    terms = np.flatnonzero(usable & varying(values))
    stepped = among[distinct[among] <= MOST_LEVELS]
    if len(terms) < 2 or not len(stepped):
        return {}
    numbers = values[:, terms]
    positive = np.nanmin(numbers, axis=0) > 0
    # Sums are straight in the numbers themselves, and products and ratios in their logs.
    scales = [numbers, np.log(numbers, out=numbers.copy(), where=positive)][: 1 + positive.any()]
    scales = list(map(standardised, scales))
    found: dict[int, list[int]] = {}
    for at in _likeliest(values, stepped, terms, scales[-1]):
        column = values[:, at]
        levels = np.unique(column[~np.isnan(column)])
        others = np.flatnonzero(~np.isin(terms, [at, *found]))
        rules = [_rule(scales, others, column, level) for level in levels]
        sources = [rule for rule in rules if rule is not None]
        # One rule settles a flag. Of tiers, the two outer ones have a rule.
        if len(sources) >= (1 if len(levels) == 2 else 2):
            found[int(at)] = terms[np.unique(np.concatenate(sources))].tolist()
    return found


def _likeliest(values: Floats, stepped: Ints, terms: Ints, numbers: Floats) -> Ints:
    """The few flags and tiers in which a level goes most with some other number."""
    numbers, likeness = np.nan_to_num(numbers), np.zeros(len(stepped))
    for place, at in enumerate(stepped):
        is_set = np.unique(values[:, at])[:, None] == values[:, at]
        spreads = np.sqrt(is_set.var(axis=1)).clip(min=1e-9)[:, None] * len(values)
        likeness[place] = np.abs(is_set @ numbers / spreads)[:, terms != at].max()
    order = np.argsort(-likeness, kind="stable")[:MOST_FLAGS]
    return stepped[order[likeness[order] >= LEAST_LIKENESS]]


def _rule(scales: list[Floats], others: Ints, column: Floats, level: float) -> Ints | None:
    """The numbers whose limits, with one limit on a sum of them, single out the level's rows."""
    known = ~np.isnan(column)
    likeness = np.abs((column == level)[known] @ np.nan_to_num(scales[-1][known]))
    terms = others[np.argsort(-likeness[others])[:MOST_TERMS]]
    known &= ~np.isnan(scales[0][:, terms]).any(axis=1)
    is_set = column[known] == level
    smaller = min(is_set.sum(), (~is_set).sum())
    if smaller < max(FEWEST_IN_SIDE, ROWS_A_TERM * len(terms)):
        return None
    spaces = [np.column_stack([scale[known][:, terms], np.ones(len(is_set))]) for scale in scales]
    lines = [np.linalg.solve(_ridged(points.T @ points), is_set @ points) for points in spaces]
    explained = max((points @ line).var() for points, line in zip(spaces, lines, strict=True))
    if not EXPLAINED[0] < explained / is_set.var() < EXPLAINED[1]:
        return None
    own = spaces[0][is_set]
    inside = ((spaces[0] >= own.min(axis=0)) & (spaces[0] <= own.max(axis=0))).all(axis=1)
    for points in spaces:
        if _misses(points[inside], is_set[inside]) <= WRONG * smaller:
            # Shrunk hard, or numbers that nearly copy each other get large opposite weights.
            gram = points.T @ points + len(points) / 10 * np.eye(points.shape[1])
            sizes = np.abs(np.linalg.solve(gram, is_set @ points)[:-1])
            return terms[np.flatnonzero(sizes >= sizes.max() / 4)]
    return None


def _misses(points: Floats, is_set: Mask) -> int:
    """The fewest rows that logistic regression gets wrong on its way to a perfect fit."""
    weights, fewest = np.zeros(points.shape[1]), int((~is_set).sum())
    for _ in range(NEWTON_STEPS):
        chance = expit(points @ weights)
        curvature = (points.T * (chance * (1 - chance))) @ points
        weights += np.linalg.solve(_ridged(curvature), (is_set - chance) @ points)
        fewest = min(fewest, int(((points @ weights > 0) != is_set).sum()))
    return fewest


def _ridged(gram: Floats) -> Floats:
    """Solvable even where one number is a sum of others."""
    return gram + 1e-4 * np.eye(len(gram))
