"""The classic checks of clustering tendency. They are reported, and no default rule reads them."""

import diptest
import numpy as np
from scipy.special import expit, logsumexp

from auditor._utils.arrays import Floats
from auditor._utils.geometry import covariance, leading, nearest_neighbours
from auditor.metrics import Measure, Undefined

METRICS = ("tendency.hopkins", "tendency.dip", "tendency.dip_p_value")
#: The usual tenth of the rows, which keeps the probes' distances nearly independent.
PROBE_SHARE = 0.1
#: The tables of the dip's p-value start at four rows.
FEWEST_ROWS = 4
#: They end at this p-value, and give 0 beyond it.
LEAST_P_VALUE = 1e-5


def tendency(points: Floats, steps: Floats | float = 0, *, seed: int) -> dict[str, Measure]:
    """Hopkins' statistic, and Hartigan's dip of the first principal component with its p-value.

    Each column is spread over its `steps` first, or rounding alone would count as lumps.
    """
    varies = np.ptp(points, axis=0) > 0
    varying, steps = np.asarray(points[:, varies], dtype=np.float64), (steps * varies)[varies]
    if len(points) < FEWEST_ROWS:
        return dict.fromkeys(METRICS, Undefined(f"there are fewer than {FEWEST_ROWS} rows"))
    if not varying.size:
        return dict.fromkeys(METRICS, Undefined("all rows are identical"))
    count, rng = int(np.ceil(PROBE_SHARE * len(varying))), np.random.default_rng(seed)
    varying += steps * rng.uniform(-0.5, 0.5, varying.shape)
    probes = rng.uniform(varying.min(axis=0), varying.max(axis=0), (count, varying.shape[1]))
    centred = varying - varying.mean(axis=0)
    dip, p_value = diptest.diptest(centred @ leading(covariance(centred), 1)[1][:, 0])
    return dict(
        zip(
            METRICS,
            (hopkins(varying, probes), float(dip), max(float(p_value), LEAST_P_VALUE)),
            strict=True,
        )
    )


def hopkins(points: Floats, probes: Floats) -> float:
    """How much farther uniform probes lie from the rows than as many leading rows do, 0 to 1.

    Distances are raised to the number of dimensions (Cross and Jain, 1982), so that a uniform
    spread scores about 0.5. One Gaussian scores high too: this tests uniformity, not groups.
    """
    squares = nearest_neighbours(probes, points, 1)[1], nearest_neighbours(points, None, 1)[1]
    # In logarithms, since a distance to the 40th power can overflow. Copies of a row are at 0.
    with np.errstate(divide="ignore"):
        empty, filled = (
            logsumexp(points.shape[1] / 2 * np.log(each[: len(probes)])) for each in squares
        )
    return float(expit(empty - filled))
