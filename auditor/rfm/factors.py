"""Factor analysis of the ten indicators: principal components, rotated by varimax."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from auditor._utils.arrays import Floats

ROTATION_STEPS = 200
#: An eigenvalue of exactly 1 can come out a little higher.
KAISER_LIMIT = 1 + 1e-9


@dataclass(frozen=True)
class Factors:
    #: Each indicator's correlation with each factor.
    loadings: pd.DataFrame
    #: Each factor's share of the variance that the factors hold together, highest first.
    weights: pd.Series
    #: The share of the indicators' variance that the factors hold.
    explained: float
    #: Each customer's standardised score on each factor, times the factor's weight.
    scores: pd.DataFrame


def analyse_factors(indicators: pd.DataFrame) -> Factors:
    """Keeps the factors that hold more variance than one indicator does (Kaiser's rule)."""
    values = indicators.to_numpy(dtype=float)
    varies = np.ptp(values, axis=0) > 0
    normalised = (values - values.mean(axis=0)) / np.where(varies, values.std(axis=0), np.inf)
    variances, axes = np.linalg.eigh(normalised.T @ normalised / len(values))
    kept = variances > KAISER_LIMIT
    kept[-1] = varies.any()
    loadings = _varimax(axes[:, kept] * np.sqrt(variances[kept]))
    loadings = loadings[:, np.argsort(-np.square(loadings).sum(axis=0), kind="stable")]
    loadings *= np.where(loadings.max(axis=0) >= -loadings.min(axis=0), 1, -1)
    held = np.square(loadings).sum(axis=0)
    weights = held / held.sum()
    names = [f"factor_{number}" for number in range(1, len(held) + 1)]
    scores = normalised @ np.linalg.pinv(loadings).T * weights
    return Factors(
        loadings=pd.DataFrame(loadings, index=indicators.columns, columns=names),
        weights=pd.Series(weights, index=names),
        explained=float(held.sum() / max(varies.sum(), 1)),
        scores=pd.DataFrame(scores, index=indicators.index, columns=names),
    )


def _varimax(loadings: Floats) -> Floats:
    rotated = loadings
    for _ in range(ROTATION_STEPS):
        gradient = rotated**3 - rotated * np.square(rotated).mean(axis=0)
        left, _, right = np.linalg.svd(loadings.T @ gradient)
        before, rotated = rotated, loadings @ left @ right
        if np.allclose(before, rotated):
            break
    return rotated
