"""Divides a few rows where they are better told as separate components than as one.

The separation test spends half the rows on finding a cut and assumes nothing about shapes, so it
cannot confirm a valley beside a group of a few dozen rows. A mixture can, by assuming roughly
normal components. That is too trusting for a verdict, but serves to count groups known to exist.
"""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from auditor._utils.arrays import Floats, Mask
from auditor._utils.geometry import dips, k_means, linked_sides
from auditor.features import Design
from auditor.segments.mixture import Mixture
from auditor.separation import View, component_views

#: Every further axis costs more parameters than a small part has rows to pay for.
MOST_AXES = 3
MOST_COMPONENTS = 5
#: Fewer rows than this clump by chance as tightly as a group does.
FEWEST_IN_COMPONENT = 12
#: With more than this on both sides, the test can judge, and is not fooled by flat shapes.
MOST_IN_SIDE = 80
#: The log of the Bayes factor over one component that is asked: about 50 to 1.
CONVINCING = 4.0
#: Even rows are fitted by components with dips of about 0.5 between them. Two equal normal groups
#: reach this depth at 3.7 standard deviations.
SHALLOWEST = 0.64
#: Where the highest path is this much denser than the straight one, in logs, the components are
#: pieces of one bent shape, unless even that path is all but empty.
BENT = 0.5
EMPTY = 0.98
#: The share of an axis's variance that every component keeps, so that none collapses on tied rows.
LEAST_VARIANCE = 1e-3


class Saddle(NamedTuple):
    """The lowest point on the way between two components."""

    depth: float
    #: The direction that best tells the two components apart.
    normal: Floats


class Fit(NamedTuple):
    #: The mixture's evidence, less that of one component.
    gain: float
    view: View
    mixture: Mixture
    floor: Floats


def split_by_mixture(every: Floats, drawn: int, design: Design, least: float) -> Mask | None:
    """The rows on one side of the deepest saddle, with `least` rows on either side."""
    rows = every[:drawn]
    # Only the most telling view is read: one with fewer axes shows a ring as two components.
    fits = [
        _fit(rows, replace(view, axes=view.axes[:, :count]), design)
        for view in component_views(rows, design)
        for count in range(1, min(view.axes.shape[1], MOST_AXES) + 1)
    ]
    gain, view, mixture, floor = max(fits, key=lambda fit: fit.gain)
    if gain < CONVINCING:
        return None
    pairs = list(combinations(range(len(mixture.shares)), 2))
    saddles = {pair: _saddle(mixture, *pair, view, design) for pair in pairs}
    sides, depths = linked_sides(np.array([each.depth for each in saddles.values()]))
    sizes = sides @ mixture.shares * len(rows)
    smaller = np.minimum(sizes, len(rows) - sizes)
    depths[(smaller < max(least, FEWEST_IN_COMPONENT)) | (smaller > MOST_IN_SIDE)] = 0
    if depths.max() < SHALLOWEST:
        return None
    side = sides[depths.argmax()]
    pair = min((p for p in pairs if side[p[0]] != side[p[1]]), key=lambda p: saddles[p].depth)
    if not _are_two(mixture, pair, (rows @ view.axes).astype(float), saddles[pair].normal, floor):
        return None
    return np.asarray(side[mixture.likeliest((every @ view.axes).astype(float))])


def _are_two(
    mixture: Mixture, pair: tuple[int, int], points: Floats, normal: Floats, floor: Floats
) -> bool:
    """Whether these components beat one on their own rows, and also a plateau, as dates make."""
    components = mixture.likeliest(points)
    own = np.isin(components, pair)
    points, second = points[own], components[own] == pair[1]
    if second.all() or not second.any():
        return False
    one, two = (Mixture.fit(points, start.astype(int), floor) for start in (0 * second, second))
    scores, rows = points @ normal, len(points)
    width = np.ptp(scores) * (rows + 1) / (rows - 1)
    plateau = rows * np.log(np.sqrt(2 * np.pi * np.e) * scores.std() / width)
    return bool(two.evidence(points) - one.evidence(points) > max(plateau, 0))


def _fit(rows: Floats, view: View, design: Design) -> Fit:
    points = (rows @ view.axes).astype(float)
    floor = np.diag(LEAST_VARIANCE * points.var(axis=0) + _blurs(view, design) ** 2 + 1e-6)
    counts = list(range(1, min(MOST_COMPONENTS, max(len(rows) // FEWEST_IN_COMPONENT, 1)) + 1))
    mixtures, evidence = [], []
    for start in k_means(points, counts):
        mixtures.append(Mixture.fit(points, start, floor))
        evidence.append(mixtures[-1].evidence(points))
        # Three components may pay where two do not.
        if len(evidence) - np.argmax(evidence) > 2:
            break
    return Fit(max(evidence) - evidence[0], view, mixtures[np.argmax(evidence)], floor)


def _blurs(view: View, design: Design) -> Floats:
    return design.jitter(view.axes.T)


def _saddle(mixture: Mixture, first: int, second: int, view: View, design: Design) -> Saddle:
    shape = mixture.shapes[[first, second]].mean(axis=0)
    step = mixture.centres[second] - mixture.centres[first]
    normal = np.linalg.solve(shape, step)
    length = max(float(np.sqrt(normal @ step)), 1e-9)
    normal, step = normal / length, step / length
    # The floor jitters each axis, but a discrete column may step further between the components.
    needed = design.jitter((view.axes @ normal)[None], spread=1)[0] ** 2
    lacking = max(needed - normal**2 @ _blurs(view, design) ** 2, 0)
    mixture = replace(mixture, shapes=mixture.shapes + lacking * np.outer(step, step))

    ridge = mixture.ridge(first, second)
    heights = mixture.log_density(ridge)
    depths = dips(np.exp(heights - heights.max()), 1e-12)
    detour = heights.min() - mixture.log_density(mixture.chord(first, second)).min()
    bent = detour > BENT and depths.max() < EMPTY
    return Saddle(0.0 if bent else float(depths.max()), normal)
