"""The views in which groups are sought. Each one rescues groups that the others drown."""

from typing import NamedTuple

import numpy as np

from auditor._utils.arrays import Floats
from auditor._utils.geometry import covariance, leading, nearest_neighbours, split_variances
from auditor.features import MOST_AXES, Design, shared_axes
from auditor.separation.cuts import View
from auditor.separation.windows import choose_windows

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
    training_score: float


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
            peaked[peak.column, axis] = peak.training_score / peaks[0].training_score
        views.append(View(peaked, plain=True))
    axes = axes[:, : min(MOST_WHITENED, len(rows) // ROWS_A_WHITENED_AXIS)]
    axes = axes[:, (rows @ axes).var(axis=0) > 1e-6]
    if axes.shape[1] >= 2:
        views.append(View(_whitened_axes(rows, axes, design, rng)))
    return views


def component_views(rows: Floats, design: Design) -> list[View]:
    """The views that only spread chooses, so that none favours a chance gap. Numbers come last."""
    spread = covariance(rows)
    numbers = design.numbers
    views = []
    if len(design.starts) > min(2, numbers):
        shared = shared_axes(spread, design, len(rows)).axes
        views.append(View(shared[:, :2]))
        if shared.shape[1] > 2:
            views.append(View(shared))
    if numbers:
        axes = np.zeros((len(spread), min(numbers, MOST_AXES)), np.float32)
        axes[:numbers] = leading(spread[:numbers, :numbers], MOST_AXES)[1]
        views.append(View(axes, plain=True))
    return views


def peaked_columns(rows: Floats, design: Design, least: float) -> list[Peak]:
    """The few numbers with the clearest valley of their own, clearest first."""
    ordered = np.sort(rows[:, : design.numbers], axis=0)
    jitters = design.steps[: design.numbers] / 2
    between = split_variances(ordered)
    screened = np.argsort(-between / (ordered.var(axis=0) + jitters**2 + 1e-9))[:SCREENED_COLUMNS]
    tail = len(rows) // 200
    lows, highs = ordered[tail] - jitters - 0.1, ordered[-1 - tail] + jitters + 0.1
    spans = [(lows[at], highs[at]) for at in screened]
    windows = choose_windows(list(ordered[:, screened].T), list(jitters[screened]), spans, least)
    peaks = [
        Peak(int(at), window.valley, max(window.training_score, 0.1))
        for at, window in zip(screened, windows, strict=True)
    ]
    return sorted(peaks, key=lambda peak: -peak.training_score)[:PEAKED_COLUMNS]


def _whitened_axes(rows: Floats, axes: Floats, design: Design, rng: np.random.Generator) -> Floats:
    """The directions in which neighbours differ least, for all that the rows differ overall."""
    points = _jittered(rows[:NEIGHBOUR_ROWS], design.steps / 2, rng) @ axes
    variances, turn = np.linalg.eigh(covariance(points))
    whiten = turn / np.sqrt(variances.clip(min=1e-9))
    white = (points - points.mean(axis=0)) @ whiten
    stretch = np.eye(white.shape[1], dtype=np.float32)
    for _ in range(4):
        near, _ = nearest_neighbours(white @ stretch, None, 3)
        local, turn = np.linalg.eigh(covariance(np.vstack(white - white[near.T])))
        local = local.clip(min=1e-6)
        stretch = turn * np.sqrt(local[0] / local)
    found: Floats = axes @ whiten @ stretch[:, :2]
    return found.astype(np.float32)


def _jittered(rows: Floats, jitters: Floats, rng: np.random.Generator) -> Floats:
    if not jitters.any():
        return rows
    return rows + rng.standard_normal(rows.shape, np.float32) * jitters
