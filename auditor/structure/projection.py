"""Principal components of an embedding: those that are kept, and two for a map."""

import numpy as np

from auditor._utils.arrays import Floats
from auditor._utils.geometry import covariance, leading

KEPT_VARIANCE = 0.95
#: Outliers are pulled in to this many standard deviations, or they would own every axis and loss.
FARTHEST = 6


def principal(points: Floats) -> Floats:
    """The fewest principal components that keep 95% of the variance."""
    centred = points.astype(float) - points.mean(axis=0)
    variances, axes = leading(covariance(centred), points.shape[1])
    count = 1 + np.searchsorted(variances.clip(min=0).cumsum(), KEPT_VARIANCE * variances.sum())
    components: Floats = centred @ axes[:, :count]
    return components


def flat_map(points: Floats, rows: Floats) -> Floats:
    """Two components for a picture. Beside a lone one goes the main difference that it leaves."""
    if points.shape[1] > 1 or rows.shape[1] == 1:
        return points[:, :2].copy()
    centred = rows.clip(-FARTHEST, FARTHEST) - rows.mean(axis=0)
    rest = centred - points @ np.linalg.lstsq(points, centred)[0]
    return np.hstack([points, rest @ leading(covariance(rest), 1)[1]])
