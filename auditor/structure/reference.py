"""One population with a table's columns and correlations, to read its figures against."""

import numpy as np
from scipy.special import ndtri

from auditor._utils.arrays import Floats
from auditor.features import Design


def normal_like(points: Floats, rng: np.random.Generator) -> Floats:
    """As many draws from the normal distribution with these points' mean and covariance."""
    mean = points.mean(axis=0)
    # Random mixes of the rows have their covariance, however many columns there are.
    root = points - mean
    root = np.linalg.qr(root, mode="r") if len(root) > root.shape[1] else root
    draws = rng.standard_normal((len(points), len(root)), np.float32)
    return np.asarray(mean + draws @ root / len(points) ** 0.5, points.dtype)


def one_population(rows: Floats, design: Design, rng: np.random.Generator) -> Floats:
    """Encoded rows from one normal population, in which each category is a set of thresholds."""
    drawn = normal_like(rows, rng)
    for start, end in zip(design.starts, design.ends, strict=True):
        if start >= design.numbers:
            block, shares = drawn[:, start:end], design.shares[start:end]
            pulls = block / block.std(axis=0).clip(min=1e-9) + ndtri(shares)
            is_set = pulls > 0 if len(shares) == 1 else pulls == pulls.max(axis=1, keepdims=True)
            drawn[:, start:end] = (is_set - shares) * design.steps[start:end]
    return drawn
