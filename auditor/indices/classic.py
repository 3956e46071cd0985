"""The classic checks of clustering tendency. They are reported, and no default rule reads them."""

import diptest
import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit, logsumexp

from auditor._utils.arrays import Floats
from auditor.metrics import Measure, Undefined

METRICS = ("tendency.hopkins", "tendency.dip", "tendency.dip_p_value")
#: The usual tenth of the rows, which keeps the probes' distances nearly independent.
PROBE_SHARE = 0.1
#: The tables of the dip's p-value start at four rows.
FEWEST_ROWS = 4


def tendency(points: Floats, *, seed: int) -> dict[str, Measure]:
    """Hopkins' statistic, and Hartigan's dip of the first principal component with its p-value."""
    varying = np.asarray(points[:, np.ptp(points, axis=0) > 0], dtype=np.float64)
    if len(points) < FEWEST_ROWS:
        return dict.fromkeys(METRICS, Undefined(f"there are fewer than {FEWEST_ROWS} rows"))
    if not varying.size:
        return dict.fromkeys(METRICS, Undefined("all rows are identical"))
    count = int(np.ceil(PROBE_SHARE * len(varying)))
    probes = np.random.default_rng(seed).uniform(
        varying.min(axis=0), varying.max(axis=0), (count, varying.shape[1])
    )
    centred = varying - varying.mean(axis=0)
    dip, p_value = diptest.diptest(centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1])
    return dict(zip(METRICS, (hopkins(varying, probes), float(dip), float(p_value)), strict=True))


def hopkins(points: Floats, probes: Floats) -> float:
    """How much farther uniform probes lie from the rows than as many leading rows do, 0 to 1.

    Distances are raised to the number of dimensions (Cross and Jain, 1982), so that a uniform
    spread scores about 0.5. One Gaussian scores high too: this tests uniformity, not groups.
    """
    from_rows = cdist(points[: len(probes)], points)
    np.fill_diagonal(from_rows, np.inf)
    # In logarithms, since a distance to the 40th power can overflow. Copies of a row are at 0.
    with np.errstate(divide="ignore"):
        empty, filled = (
            logsumexp(points.shape[1] * np.log(distances.min(axis=1)))
            for distances in (cdist(probes, points), from_rows)
        )
    return float(expit(empty - filled))
