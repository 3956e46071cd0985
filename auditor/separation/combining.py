"""One valid p-value from trials that reuse the same rows.

In one population each trial's score is at most a standard normal in the increasing convex order,
however the trials depend on each other. So the mean excess of the scores over any level c has an
expectation of at most E(Z - c)+, and by Markov's inequality it exceeds that by a factor 1/p with
chance at most p. Each p is paired with c = its normal quantile, where the bound is tightest.
The trials are exchangeable, so this holds whenever one chooses to stop adding them (Ville).
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

#: The levels c that are tried: p-values from 0.99997 down to 6e-16, in steps of under 2%.
LEVELS = np.arange(-4, 8.001, 0.002)
_TAILS = ndtr(-LEVELS)
_EXPECTED_EXCESS = np.exp(-(LEVELS**2) / 2) / np.sqrt(2 * np.pi) - LEVELS * _TAILS


def combine(scores: Sequence[float]) -> float:
    """The least p such that the scores are significant at it and at every higher level."""
    column = np.array(scores)[:, None]
    # Trials that found a ridge count against the rest. That only makes the bound safer.
    against = (LEVELS.clip(max=0) - column).clip(min=0)
    excess = ((column - LEVELS).clip(min=0) - against).mean(axis=0)
    significant = np.logical_and.accumulate(excess * _TAILS >= _EXPECTED_EXCESS)
    return float(_TAILS[significant][-1]) if significant[0] else 1.0
