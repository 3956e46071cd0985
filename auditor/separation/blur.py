"""How much blur keeps discrete columns from making a valley along a direction."""

import numpy as np

from auditor._utils.arrays import Floats
from auditor.features import Design

#: Half a jump leaves no valley at all. This share of it leaves the ripple that the test allows.
ONE = 0.85
#: Two categories that agree cannot be told from a noisy copy of one, so they are blurred as if
#: they were: they end 2.5 blurs apart, which leaves no real valley.
PAIR = 0.8
#: A third as strong as the two takes the blur back down to what one needs.
THIRD = 2 * PAIR - ONE


def blur_along(directions: Floats, design: Design, spread: float = 0) -> Floats:
    """The standard deviation of the blur for each row of `directions`, in encoded columns.

    `spread` is that of the rows on one side. Given it, a lone category is also kept from adding
    its jump to a number that goes with it, as a flag set near a threshold or sex beside height.
    """
    moves = directions * design.jumps
    needs = np.zeros((len(moves), len(design.starts) + 2), moves.dtype)
    needs[:, : design.numbers] = np.abs(moves[:, : design.numbers]) / 2
    lone = np.zeros(len(moves))
    if design.numbers < len(design.variable):
        needs[:, design.numbers : -2] = _category_needs(moves[:, design.numbers :], design)
        strongest = np.sort(needs[:, design.numbers :], axis=1)[:, -3:]
        lone = (strongest[:, 2] - strongest[:, 1] - strongest[:, 0]).clip(min=0)
    third, second, first = np.sort(needs, axis=1)[:, -3:].T
    blur = np.maximum(ONE * first, PAIR * (first + second) - THIRD * third)
    return np.asarray(np.sqrt(blur**2 + 2 * ONE * lone * spread), moves.dtype)


def _category_needs(moves: Floats, design: Design) -> Floats:
    """The fourth root of each category's fourth moment along the direction.

    For two levels with 10% to 90% of the rows that is half their distance, as for a number. It
    stays high for a rare level far out, yet unlike a range it does not grow with the levels.
    """
    starts = design.starts[design.numbers :] - design.numbers
    shares = design.shares[design.numbers :]
    mean = np.add.reduceat(moves * shares, starts, axis=1)
    centred = moves - mean[:, design.variable[design.numbers :] - design.numbers]
    # Rows at a level without an indicator stay at 0.
    unmarked = (1 - np.add.reduceat(shares, starts)).clip(min=0)
    moment = np.add.reduceat(np.square(centred * centred) * shares, starts, axis=1)
    needs: Floats = np.sqrt(np.sqrt(moment + np.square(mean * mean) * unmarked))
    return needs
