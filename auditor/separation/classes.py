"""Is there a valley between two known classes? Their labels draw the cut, and other rows judge it.

The rows are counted along a tube from one class to the other, whatever their labels. Counting the
two classes alone would find a valley in one population: wedges of a pie touch only at their tips.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.geometry import covariance, means, squared_distances
from auditor.features import Design
from auditor.separation.cuts import Cut, View, jitters
from auditor.separation.sharpening import ROWS_A_COLUMN, discriminant
from auditor.separation.windows import Windows

#: Each row is judged once, by a cut that was drawn on the other folds.
FOLDS = 4
#: The share of the two classes' rows that the tube holds.
TUBE = 0.9
#: In standard deviations of a class: its window reaches HILL either way from its mean, and the
#: valley's window reaches FLOOR towards it, or further if it then stays FOOT away.
HILL, FLOOR, FOOT = 0.8, 0.6, 2.2
GRID = 41
#: A valley is between the classes, and not within one, if this share of each keeps to its side.
SORTED = 0.9
#: Two classes share a category alike if no level's share differs by more than this.
ALIKE = 0.25
LEAST_P_VALUE = 1e-16


class Gap(NamedTuple):
    #: The label of the nearest class.
    nearest: int
    p_value: float
    depth: float


class Tube(NamedTuple):
    #: Each row's place along the tube, and whether it lies in it.
    scores: Floats
    inside: Mask
    jitter: float
    windows: Windows


class Fold(NamedTuple):
    windows: Windows
    #: The jittered score of each held-out row in the tube.
    scores: Floats
    #: For each of the two classes, its held-out rows on its own side of the valley.
    sorted_rows: Ints


def class_gaps(rows: Floats, labels: Ints, design: Design, rng: np.random.Generator) -> list[Gap]:
    """For each class, the valley towards its nearest class.

    `rows` are independent and have no blanks. The labels are consecutive, with -1 for rows of no
    class, and each class has at least `FOLDS` rows.
    """
    known = labels >= 0
    centres = means(rows[known], labels[known])
    places = centres @ discriminant(rows[known], labels[known], design).axes
    distances = squared_distances(places, places)
    np.fill_diagonal(distances, np.inf)
    nearest = distances.argmin(axis=1).tolist()

    # Dealt out class by class, so that every fold has its part of each.
    fold = np.lexsort((rng.random(len(rows)), labels)).argsort() % FOLDS
    held = [fold == number for number in range(FOLDS)]
    views = [discriminant(rows[known & ~out], labels[known & ~out], design).axes for out in held]
    tested = {}
    for pair in sorted({(min(ends), max(ends)) for ends in enumerate(nearest)}):
        side = np.select([labels == pair[0], labels == pair[1]], [0, 1], -1)
        folds = [_fold(rows, side, *each, design, rng) for each in zip(held, views, strict=True)]
        tested[pair] = _pooled(folds, np.bincount(side[side >= 0]))
    return [
        Gap(other, *tested[min(own, other), max(own, other)]) for own, other in enumerate(nearest)
    ]


def _fold(
    rows: Floats, side: Ints, held: Mask, axes: Floats, design: Design, rng: np.random.Generator
) -> Fold | None:
    """`side` is 0 or 1 for the two classes' rows, and `axes` tell all the classes apart."""
    own = (side >= 0) & ~held
    tubes = [_tube(rows, side, held, discriminant(rows[own], side[own], design), axes, design)]
    if 0 < design.numbers * ROWS_A_COLUMN <= own.sum():
        # The categories only take their own effect out of this view, so they need no jitter.
        unjittered = replace(design, steps=np.where(design.shares > 0, 0, design.steps))
        view = _by_numbers(rows[~held], side[~held], design)
        tubes.append(_tube(rows, side, held, view, axes, unjittered))
    tube = max(filter(None, tubes), key=lambda each: each.windows.training_score, default=None)
    if tube is None:
        return None
    judged = tube.scores[tube.inside & held]
    on_its_side = held & (side == (tube.scores > tube.windows.valley))
    return Fold(
        tube.windows,
        judged + tube.jitter * rng.standard_normal(len(judged)),
        np.bincount(side[on_its_side], minlength=2),
    )


def _by_numbers(rows: Floats, side: Ints, design: Design) -> View:
    """Fisher's discriminant on the numbers, net of the categories that both classes share alike.

    Males outweigh females in each of two species, which blurs the gap between the species.
    """
    own, count = side >= 0, design.numbers
    centres = means(rows[own], side[own])
    unlike = (np.abs(centres[1] - centres[0]) > ALIKE * design.steps) & (design.shares > 0)
    shared = (design.shares > 0) & ~np.isin(design.variable, design.variable[unlike])
    net = np.eye(rows.shape[1], count)
    if shared.any():
        # Fitted without the labels, or a slanted border would be taken for a category's effect.
        levels = rows[:, shared] - rows[:, shared].mean(axis=0)
        net[shared] = -np.linalg.lstsq(levels, rows[:, :count], rcond=1e-4)[0]
    scatter = covariance((rows[own] - centres[side[own]]) @ net)
    ridge = scatter.diagonal() * count / own.sum() + (design.steps[:count] / 2) ** 2 + 1e-4
    along = np.linalg.solve(scatter + np.diag(ridge), (centres[1] - centres[0]) @ net)
    spread = np.sqrt(along @ (scatter + np.diag(ridge)) @ along) or 1
    return View((net @ along / spread).astype(np.float32)[:, None])


def _tube(
    rows: Floats, side: Ints, held: Mask, view: View, axes: Floats, design: Design
) -> Tube | None:
    """Drawn without the `held` rows. None if the view shows no two sides."""
    own = (side >= 0) & ~held
    centres = means(rows[own], side[own])
    points, ends = rows @ view.axes, centres @ view.axes
    if not abs(length := float(ends[1, 0] - ends[0, 0])) > 0:
        return None
    cut = Cut(view, ends[:1], ends[1:])
    scores, start, end = cut.score(points), *centres @ axes
    aside = np.linalg.norm(
        rows @ axes - start - (points - ends[0]) / length * (end - start), axis=1
    )
    # With two classes little lies aside, and rounding must not decide who is in the tube.
    inside = aside <= max(1.0, float(np.quantile(aside[own], TUBE)))
    (jitter,) = jitters([cut], [cut.squares(points[own])], [scores[own]], design)
    hills = [scores[own & (side == each)] for each in (0, 1)]
    spreads = np.hypot([hill.std() for hill in hills], jitter).clip(min=1e-3 * abs(length))
    windows = _windows(np.array([hill.mean() for hill in hills]), spreads, np.bincount(side[own]))
    return Tube(scores, inside, jitter, windows)


def _windows(tops: Floats, spreads: Floats, sizes: Ints) -> Windows:
    """One on each class's hill, and one where two normal hills would leave the fewest rows.

    They are not searched for: a search would find the same chance hole in every fold.
    """
    between = np.linspace(tops[0], tops[1], GRID)[GRID // 4 : -(GRID // 4)]
    heights = np.log(sizes / spreads) - ((between[:, None] - tops) / spreads) ** 2 / 2
    valley = between[np.logaddexp.reduce(heights, axis=1).argmin()]
    room = np.abs(valley - tops)
    hills = np.minimum(HILL * spreads, room / 2)
    # Far-off classes leave a wide plain, and every empty part of it is evidence.
    floor = np.maximum(np.minimum(FLOOR * spreads, room / 2), room - FOOT * spreads)
    edges = np.c_[[tops[0], valley, tops[1]]] + [
        [-hills[0], hills[0]],
        floor * [-1, 1],
        [-hills[1], hills[1]],
    ]
    return Windows(edges.ravel(), float((tops[1] - tops[0]) / spreads.sum()))


def _pooled(folds: list[Fold | None], sizes: Ints) -> tuple[float, float]:
    """The p-value and the depth, once every fold's windows are laid over each other."""
    drawn = [fold for fold in folds if fold]
    if not drawn or (np.sum([fold.sorted_rows for fold in drawn], axis=0) < SORTED * sizes).any():
        return 1.0, 0.0
    edges = np.mean([fold.windows.edges for fold in drawn], axis=0)
    scores = [np.interp(f.scores, f.windows.edges, edges, -np.inf, np.inf) for f in drawn]
    score, depth = Windows(edges, 0).test(np.concatenate(scores))
    return max(float(ndtr(-score)), LEAST_P_VALUE), depth
