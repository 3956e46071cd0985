"""Fits prototypes to a labelling of the rows."""

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor._utils.geometry import covariance, k_means, means
from auditor.features import Design
from auditor.segments.profiles import FEWEST_ROWS
from auditor.segments.prototypes import Prototypes
from auditor.separation import component_views, discriminant

#: Prototypes for each segment. Round groups need one, and shapes that wind round each other many.
MANY = (3, 10, 24)
#: A later fit must misplace this share of the rows fewer, or next to none. Less is the noise of
#: the labelling's own borders, which simple prototypes smooth away.
GAIN, FAITHFUL = 0.02, 0.003
#: Thin shapes show in few dimensions. In more, only a poor fit is worth many prototypes.
FEW_AXES = 4
#: Added to each column's variance, so that columns which repeat each other can be inverted.
RIDGE = 1e-4


def fit_prototypes(rows: Floats, labels: Ints, design: Design) -> Prototypes:
    """The simplest prototypes that reproduce the labels. The labels are consecutive."""
    views = [discriminant(rows, labels, design).axes, _whitened(rows, labels)]
    views += [view.axes for view in component_views(rows, design) if view.plain]
    best, least = None, np.inf
    for count, axes in [(1, axes) for axes in views] + [(count, views[-1]) for count in MANY]:
        if least < (FAITHFUL if count == 1 or axes.shape[1] <= FEW_AXES else 2 * GAIN):
            break
        fitted = _within_segments(rows, labels, axes, count)
        misplaced = np.mean(np.bincount(labels, fitted(rows) != labels) / np.bincount(labels))
        if misplaced < max(least - GAIN, FAITHFUL):
            best, least = fitted, float(misplaced)
    assert best
    return best


def _whitened(rows: Floats, labels: Ints) -> Floats:
    """Fisher's discriminant without shrinkage, for gaps that show only in a contrast of columns."""
    centres = means(rows, labels).astype(float)
    within = covariance(rows - centres[labels]) + RIDGE * np.eye(rows.shape[1])
    # With few rows for the columns, any labelling could be reproduced, and none would carry over.
    within += np.diag(within.diagonal()) * (rows.shape[1] / len(rows)) ** 4
    directions = np.linalg.solve(within, (centres[1:] - centres[0]).T)
    variances, turn = np.linalg.eigh(directions.T @ within @ directions)
    kept = variances > 1e-9 * variances.max()
    return np.asarray(directions @ turn[:, kept] / np.sqrt(variances[kept]), np.float32)


def _within_segments(rows: Floats, labels: Ints, axes: Floats, count: int) -> Prototypes:
    centres, owners = [], []
    for segment in range(labels.max() + 1):
        own = rows[labels == segment]
        most = min(count, len(own) // FEWEST_ROWS)
        cells = k_means(own @ axes, [most])[0] if most > 1 else np.zeros(len(own), int)
        sizes = np.bincount(cells)
        centres.append(means(own, cells)[sizes >= min(FEWEST_ROWS, sizes.max())])
        owners += [segment] * len(centres[-1])
    return Prototypes(axes, np.vstack(centres), np.array(owners))
