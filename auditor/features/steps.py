"""The step of a column of numbers: the size of the gaps that come from how it was recorded.

Rounding, heaping, a cap and a spike at zero all leave gaps that say nothing about groups. The
separation test jitters by half the step, which closes those gaps and leaves real ones open.
"""

from bisect import bisect_left

import numpy as np

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.geometry import dips, smoothed

#: With no more values than this a column is a scale or a code, and no gap in it alone counts.
FEW_VALUES = 10
#: So is one whose values come this many times each, unless this share of them lie on a grid.
REPEATS = 4
ON_A_GRID = 0.3
#: A value held by fewer rows than this share is too light to be one side of a valley.
HEAVY_SHARE = 0.005
#: A spike stands this many times above both neighbours; a sharp natural peak stays below.
SPIKE_RATIO = 2.5
#: The depth of valley that spikes may still add after the jitter: half of what the gate asks for.
TOLERATED_DEPTH = 0.1
#: Where the column has a valley this deep without its spikes, they may deepen it freely.
OWN_VALLEY = 0.25
#: Steps on either side of a value differ up to this much under a log.
UNEVEN_STEPS = 2
GRID, TRIED_JITTERS = 256, 24


def is_coded(values: Floats) -> bool:
    """Whether these are picks from a short list, such as ratings or prices."""
    levels = np.unique(values)
    if len(levels) <= FEW_VALUES:
        return True
    gaps = np.diff(levels)
    evenly_spaced = np.isclose(gaps[1:], gaps[:-1], rtol=0.02, atol=0).mean()
    return bool(len(levels) * REPEATS <= len(values) and evenly_spaced < ON_A_GRID)


def is_spike(rows: Ints, beside: Ints) -> Mask:
    """Whether values held by so many rows stand out from their neighbours, beyond chance."""
    spikes: Mask = rows > SPIKE_RATIO * beside + 4
    return spikes


def step_of(values: Floats, *, coded: bool) -> float:
    """Twice the jitter that hides how these values were recorded; 0 for a continuous column."""
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) < 2 or counts.max() < 3:
        return 0.0
    heavy = counts >= max(4, HEAVY_SHARE * len(values))
    if coded:
        return max(_step(levels, heavy), 2 * _closing_jitter(levels, counts, None, 0))
    beside = np.maximum(np.r_[0, counts[:-1]], np.r_[counts[1:], 0])
    spikes = heavy & is_spike(counts, beside)
    step = _step(levels, heavy & ~spikes)
    if len(levels) < len(values) / 2:
        step = max(step, float(np.median(np.diff(levels))))
    # A log sets the floor of a falling count apart from the rest, as if it were a spike.
    spikes[0] |= heavy[0] and counts[0] > counts[1]
    if not spikes.any():
        return step
    levelled = np.where(spikes, beside - 1, counts)
    return max(step, 2 * _closing_jitter(levels, counts, levelled, step / 2))


def _step(levels: Floats, heavy: Mask) -> float:
    """The widest step beside a heavy value. One far longer than its other step is a real gap."""
    gaps = np.diff(levels)
    before, after = np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]]
    steps = np.minimum(np.maximum(before, after), UNEVEN_STEPS * np.minimum(before, after))
    return float(steps[heavy].max(initial=0))


def _closing_jitter(levels: Floats, counts: Ints, levelled: Ints | None, least: float) -> float:
    """The least jitter that leaves only the valleys of the `levelled` counts, or none at all."""
    low, high = levels[np.searchsorted(counts.cumsum() / counts.sum(), [0.002, 0.998])]
    if low == high:
        return float(np.ptp(levels)) / 2
    # The grid spans the bulk of the values and an eighth more at either end.
    places, span = (levels - low) / (high - low), (-0.125, 1.125)
    cells = np.floor((places - span[0]) * (GRID / (span[1] - span[0]))).clip(-1, GRID).astype(int)
    weights = [counts, np.zeros(len(counts)) if levelled is None else levelled]
    grids = np.array([np.bincount(cells + 1, each, GRID + 2)[1:-1] for each in weights], float)
    cell = (span[1] - span[0]) / GRID * (high - low)

    def closes(jitter: float) -> bool:
        light = HEAVY_SHARE * counts.sum() / (jitter * np.sqrt(2 * np.pi))
        observed, own = (dips(each, light) for each in smoothed(grids, jitter))
        added = observed - own
        return bool(added[own < OWN_VALLEY].max() < TOLERATED_DEPTH)

    # Under a smaller jitter, the gaps between steps would pass for the column's own valleys.
    widest = GRID / 2.5
    first = min(max(least / cell, 1.5), widest)
    jitters = (
        first * (widest / first) ** (np.arange(TRIED_JITTERS) / (TRIED_JITTERS - 1))
    ).tolist()
    enough = (
        0 if closes(jitters[0]) else bisect_left(jitters, True, 1, len(jitters) - 1, key=closes)
    )
    return float(jitters[enough] * cell)
