"""The views in which groups are sought. Each one rescues groups that the others drown."""

from typing import NamedTuple

import numpy as np

from auditor._utils.arrays import Floats
from auditor._utils.geometry import covariance, leading, squared_distances
from auditor.features import Design
from auditor.separation.cuts import View
from auditor.separation.windows import choose_windows

MOST_AXES = 32
#: An indicator is not scaled up further than one held by this share of the rows.
RAREST_SCALED = 0.02
PEAKED_COLUMNS = 3
SCREENED_COLUMNS = 24
#: Whitening finds a gap in any data unless there are this many rows for each dimension.
ROWS_A_WHITENED_AXIS = 12
MOST_WHITENED = 12
NEIGHBOUR_ROWS = 600


class Peak(NamedTuple):
    """A number with a valley of its own."""

    column: int
    valley: float
    promise: float


def views_of(
    rows: Floats, design: Design, peaks: list[Peak], rng: np.random.Generator
) -> list[View]:
    views = component_views(rows, design)
    if not design.numbers:
        return views
    axes = views[-1].axes
    if design.numbers > 2:
        peaked = np.zeros((len(axes), len(peaks)), np.float32)
        for axis, peak in enumerate(peaks):
            peaked[peak.column, axis] = peak.promise / peaks[0].promise
        views.append(View("two-peaked", peaked, plain=True))
    axes = axes[:, : min(MOST_WHITENED, len(rows) // ROWS_A_WHITENED_AXIS)]
    axes = axes[:, (rows @ axes).var(axis=0) > 1e-6]
    if axes.shape[1] >= 2:
        views.append(View("whitened", _whitened_axes(rows, axes, design, rng)))
    return views


def component_views(rows: Floats, design: Design) -> list[View]:
    """The views that only spread chooses, so that none favours a chance gap. Numbers come last."""
    spread = covariance(rows)
    numbers = design.numbers
    views = []
    if len(design.starts) > min(2, numbers):
        shared = shared_axes(spread, design, len(rows))
        views.append(View("leading", shared[:, :2]))
        if shared.shape[1] > 2:
            views.append(View("shared", shared))
    if numbers:
        axes = np.zeros((len(spread), min(numbers, MOST_AXES)), np.float32)
        axes[:numbers] = leading(spread[:numbers, :numbers], MOST_AXES)[1]
        views.append(View("numbers", axes, plain=True))
    return views


def shared_axes(spread: Floats, design: Design, rows: int) -> Floats:
    """Components of what different variables share, so that free ones carry no weight."""
    floor = np.where(design.shares > 0, design.jumps**2 * RAREST_SCALED, 0.1)
    scale = 1 / np.sqrt(np.maximum(spread.diagonal(), floor))
    shared = spread * scale * scale[:, None]
    shared[design.variable[:, None] == design.variable] = 0
    np.fill_diagonal(shared, 1)
    strengths, axes = leading(shared, MOST_AXES)
    # Marchenko and Pastur's edge: chance alone gives components up to this strength.
    edge = (1 + np.sqrt(len(shared) / rows)) ** 2
    count = max(2, int((strengths > edge).sum()))
    weights = np.sqrt(1 - 1 / strengths[:count].clip(min=1.05))
    return np.asarray(axes[:, :count] * scale[:, None] * weights / weights[0], np.float32)


def peaked_columns(rows: Floats, design: Design, least: float) -> list[Peak]:
    """The few numbers with the clearest valley of their own, clearest first."""
    ordered = np.sort(rows[:, : design.numbers], axis=0)
    blurs = design.jumps[: design.numbers] / 2
    below = np.arange(1, len(rows), dtype=np.float32)[:, None]
    sums = (ordered - ordered.mean(axis=0)).cumsum(axis=0)[:-1]
    between = (sums**2 / (below * (len(rows) - below))).max(axis=0)
    screened = np.argsort(-between / (ordered.var(axis=0) + blurs**2 + 1e-9))[:SCREENED_COLUMNS]
    tail = len(rows) // 200
    lows, highs = ordered[tail] - blurs - 0.1, ordered[-1 - tail] + blurs + 0.1
    spans = [(lows[at], highs[at]) for at in screened]
    windows = choose_windows(list(ordered[:, screened].T), list(blurs[screened]), spans, least)
    peaks = [
        Peak(int(at), window.valley, max(window.promise, 0.1))
        for at, window in zip(screened, windows, strict=True)
    ]
    return sorted(peaks, key=lambda peak: -peak.promise)[:PEAKED_COLUMNS]


def _whitened_axes(rows: Floats, axes: Floats, design: Design, rng: np.random.Generator) -> Floats:
    """The directions in which neighbours differ least, for all that the rows differ overall."""
    points = _jittered(rows[:NEIGHBOUR_ROWS], design.jumps / 2, rng) @ axes
    variances, turn = np.linalg.eigh(covariance(points))
    whiten = turn / np.sqrt(variances.clip(min=1e-9))
    white = (points - points.mean(axis=0)) @ whiten
    stretch = np.eye(white.shape[1], dtype=np.float32)
    for _ in range(4):
        stretched = white @ stretch
        squares = squared_distances(stretched, stretched)
        np.fill_diagonal(squares, np.inf)
        steps = []
        for _ in range(3):
            closest = squares.argmin(axis=1)
            squares[np.arange(len(white)), closest] = np.inf
            steps.append(white - white[closest])
        local, turn = np.linalg.eigh(covariance(np.vstack(steps)))
        local = local.clip(min=1e-6)
        stretch = turn * np.sqrt(local[0] / local)
    found: Floats = axes @ whiten @ stretch[:, :2]
    return found.astype(np.float32)


def _jittered(rows: Floats, blurs: Floats, rng: np.random.Generator) -> Floats:
    if not blurs.any():
        return rows
    return rows + rng.standard_normal(rows.shape, np.float32) * blurs
