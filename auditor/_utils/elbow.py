"""Where a curve bends."""

import numpy as np

from auditor._utils.arrays import Floats


def below_chord(curve: Floats) -> Floats:
    """How far each of some evenly spaced values lies below the line from the first to the last.

    The upright distance is a fixed multiple of the perpendicular one, so both peak together.
    """
    return np.linspace(curve[0], curve[-1], len(curve)) - curve


def elbow(curve: Floats) -> int:
    """The position of the value that lies farthest below the chord."""
    return int(below_chord(curve).argmax())
