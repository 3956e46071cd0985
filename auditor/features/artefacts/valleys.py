"""The valleys that one number has by itself."""

from typing import NamedTuple

import numpy as np

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.geometry import dips, means, smoothed
from auditor.features.artefacts.contrast import FEWEST_ROWS, GAP
from auditor.features.artefacts.evidence import Evidence
from auditor.features.steps import GRID


class Border(NamedTuple):
    #: The rows of two neighbouring hills or levels.
    rows: Ints
    side: Mask


def own_valleys(evidence: Evidence, at: int) -> list[Border]:
    column = np.where(np.isnan(evidence.values[:, at]), np.nan, evidence.columns[:, at])
    known = column[~np.isnan(column)]
    bandwidth = np.hypot(evidence.steps[at] / 2, 0.4 * len(known) ** -0.2)
    places, density = _kernel_density(known, bandwidth)
    # Hills of a few rows are chance, or outliers.
    clear = dips(density, FEWEST_ROWS) > GAP
    runs = np.flatnonzero(np.diff(clear, prepend=False, append=False)).reshape(-1, 2)
    floors = [places[start + density[start:end].argmin()] for start, end in runs]
    limits, valleys = [-np.inf, *floors, np.inf], []
    for place, floor in enumerate(floors):
        rows = np.flatnonzero((column > limits[place]) & (column < limits[place + 2]))
        if 0 < np.mean(side := column[rows] > floor) < 1:
            valleys.append(Border(rows, side))
    return valleys


def between_hills(evidence: Evidence, at: int, valleys: list[Border]) -> float:
    """The share of a number's variance that lies between its hills."""
    column = evidence.columns[~np.isnan(evidence.values[:, at]), at]
    floors = [evidence.columns[rows[side], at].min() for rows, side in valleys]
    hills = np.searchsorted(floors, column, "right")
    return float(means(column[:, None], hills)[hills].var() / column.var())


def _kernel_density(values: Floats, bandwidth: float) -> tuple[Floats, Floats]:
    """Places on a grid and the density there, scaled to vary as a count of that size does."""
    low, high = np.quantile(values, [0.002, 0.998]) + np.array([-2, 2]) * (bandwidth + 1e-6)
    counts, edges = np.histogram(values, GRID, (low, high))
    width = max(bandwidth / (edges[1] - edges[0]), 1)
    density = smoothed(counts[None] * 2 * np.sqrt(np.pi) * width, width)[0]
    return (edges[1:] + edges[:-1]) / 2, density
