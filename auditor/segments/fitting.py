"""Fits prototypes to a labelling of the rows."""

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor._utils.geometry import k_means, means
from auditor.features import Design
from auditor.segments.profiles import FEWEST_ROWS
from auditor.segments.prototypes import Prototypes
from auditor.separation import component_views, discriminant

#: Prototypes for each segment. Round groups need one, and shapes that wind round each other many.
COUNTS = (1, 2, 4, 10, 24)
#: More prototypes must reproduce this much more of the labelling. Less is the noise of its borders.
GAIN = 0.02


def fit_prototypes(rows: Floats, labels: Ints, design: Design) -> Prototypes:
    """The simplest prototypes that reproduce the labels. The labels are consecutive."""
    views = [discriminant(rows, labels, design).axes]
    views += [view.axes for view in component_views(rows, design) if view.plain]
    best, fidelity = None, -1.0
    for count in COUNTS:
        for axes in views:
            fitted = _within_segments(rows, labels, axes, count)
            kept = np.bincount(labels, fitted(rows) == labels) / np.bincount(labels)
            if kept.mean() > fidelity + GAIN:
                best, fidelity = fitted, float(kept.mean())
        if fidelity > 1 - GAIN:
            break
    assert best
    return best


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
