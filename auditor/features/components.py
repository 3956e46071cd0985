"""Principal components of what the variables have in common."""

import numpy as np

from auditor._utils.arrays import Floats
from auditor._utils.geometry import leading
from auditor.features.design import Design

MOST_AXES = 32
#: An indicator is not scaled up further than one held by this share of the rows.
RAREST_SCALED = 0.02


def shared_axes(spread: Floats, design: Design, rows: int) -> Floats:
    """Components of what different variables share, so that free ones carry no weight."""
    strengths, axes, edge = _shared(spread, design, rows)
    count = max(2, int((strengths > edge).sum()))
    weights = np.sqrt(1 - 1 / strengths[:count].clip(min=1.05))
    return np.asarray(axes[:, :count] * weights / weights[0], np.float32)


def shares_anything(spread: Floats, design: Design, rows: int) -> bool:
    """Whether the first of the shared axes is more than chance."""
    strengths, _, edge = _shared(spread, design, rows)
    return bool(strengths[0] > edge)


def _shared(spread: Floats, design: Design, rows: int) -> tuple[Floats, Floats, float]:
    floor = np.where(design.shares > 0, design.steps**2 * RAREST_SCALED, 0.1)
    scale = 1 / np.sqrt(np.maximum(spread.diagonal(), floor))
    shared = spread * scale * scale[:, None]
    shared[design.variable[:, None] == design.variable] = 0
    np.fill_diagonal(shared, 1)
    strengths, axes = leading(shared, MOST_AXES)
    # Marchenko and Pastur's edge: chance alone gives components up to this strength.
    return strengths, axes * scale[:, None], (1 + np.sqrt(len(shared) / rows)) ** 2
