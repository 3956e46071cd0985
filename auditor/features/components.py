"""Principal components of what the variables have in common."""

from typing import NamedTuple

import numpy as np

from auditor._utils.arrays import Floats
from auditor._utils.geometry import leading
from auditor.features.design import Design

MOST_AXES = 32
#: An indicator is not scaled up further than one held by this share of the rows.
RAREST_SCALED = 0.02


class Shared(NamedTuple):
    axes: Floats
    #: Whether the first of them is more than chance.
    is_real: bool


def shared_axes(spread: Floats, design: Design, rows: int) -> Shared:
    """Components of what different variables share, so that free ones carry no weight."""
    floor = np.where(design.shares > 0, design.steps**2 * RAREST_SCALED, 0.1)
    scale = 1 / np.sqrt(np.maximum(spread.diagonal(), floor))
    shared = spread * scale * scale[:, None]
    shared[design.variable[:, None] == design.variable] = 0
    np.fill_diagonal(shared, 1)
    strengths, axes = leading(shared, MOST_AXES)
    # Marchenko and Pastur's edge: chance alone gives components up to this strength.
    real = int((strengths > (1 + np.sqrt(len(shared) / rows)) ** 2).sum())
    weights = np.sqrt(1 - 1 / strengths[: max(2, real)].clip(min=1.05))
    axes = axes[:, : len(weights)] * scale[:, None] * weights / weights[0]
    return Shared(np.asarray(axes, np.float32), real > 0)
