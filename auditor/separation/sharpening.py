"""Redraws a division in the view that best tells its cells apart."""

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor._utils.geometry import consecutive, covariance, leading, means, settle
from auditor.features import Design
from auditor.separation.cells import Cells
from auditor.separation.cuts import View

ROUNDS = 2
#: Correlations within cells are used only with this many rows for each column.
ROWS_A_COLUMN = 4
#: A column whose F ratio between cells is under this carries next to no weight.
CHANCE_RATIO = 2.0


def sharpen(rows: Floats, labels: Ints, design: Design) -> Cells | None:
    """None if the cells collapse into one."""
    labels = consecutive(labels)
    for _ in range(ROUNDS):
        if not labels.any():
            return None
        view = discriminant(rows, labels, design)
        points = rows @ view.axes
        labels = settle(points, labels)
    return Cells.of(view, points, labels)


def discriminant(rows: Floats, labels: Ints, design: Design) -> View:
    """Fisher's discriminant, shrunk towards the columns that tell, with the cells made round."""
    centres = means(rows, labels)
    within = rows - centres[labels]
    offsets = centres - rows.mean(axis=0)
    # A discrete column that splits the cells perfectly would otherwise take all the weight.
    jittered = (design.steps / 4) ** 2 * np.where(design.shares > 0, 0.3, 1)
    noise = (within**2).mean(axis=0) + jittered + 1e-4
    ratio = np.bincount(labels) @ offsets**2 / (len(centres) - 1) / noise
    weight = 1 - CHANCE_RATIO / ratio.clip(min=1.05 * CHANCE_RATIO)
    if rows.shape[1] * ROWS_A_COLUMN > len(rows):
        directions = (offsets * weight / noise).T
    else:
        scale = 1 / np.sqrt(noise)
        scatter = covariance(within) * scale * scale[:, None]
        np.fill_diagonal(scatter, 1 + (1 / weight - 0.9) * 2 * rows.shape[1] / len(rows))
        directions = np.linalg.solve(scatter, (offsets * scale).T) * scale[:, None]
    count = min(len(centres) - 1, rows.shape[1])
    directions = (directions @ leading(directions.T @ directions, count)[1]).astype(np.float32)
    inside = covariance(within @ directions) + np.diag(design.jitter(directions.T) ** 2)
    variances, turn = np.linalg.eigh(inside)
    axes = directions @ turn / np.sqrt(variances.clip(min=1e-6 * variances.max() + 1e-12))
    return View(axes.astype(np.float32))
