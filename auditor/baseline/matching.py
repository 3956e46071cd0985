"""Pairs each segment of a baseline with the segment that resembles it now, if any does."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from auditor._utils.arrays import Floats
from auditor.segments import Description, Levels, Numbers, Profiles, Segment

#: Below this a segment has moved more than 40% of the way to its nearest neighbour. Two equal
#: segments that merge each move half of it, so the limit must stay above 0.5.
LEAST_LIKENESS = 0.6
#: Interlocked shapes have nearly equal profiles. Moves are never measured against a distance
#: shorter than this many standard deviations, or sampling noise would part them.
SHORTEST_YARDSTICK = 0.5
#: A level's share has a standard deviation of at most a half.
SHARE_SPREAD = 0.5
#: Under this mean Jaccard similarity a cluster is conventionally said to dissolve on resampling.
DISSOLVES = 0.5


@dataclass(frozen=True)
class Match:
    #: Positions among the segments of the baseline and of today.
    then: int
    now: int
    #: 1 where the profile is unchanged, 0 where it moved as far as the nearest other segment.
    likeness: float


def is_firm(segment: Segment) -> bool:
    """Whether a fresh sample can be expected to show this segment again."""
    return segment.stability is None or segment.stability >= DISSOLVES


def pair_segments(then: Profiles, now: Profiles, columns: Iterable[str]) -> list[Match]:
    """The best one-to-one pairing, however poor; `LEAST_LIKENESS` says which pairs hold."""
    shared = [
        name
        for name in columns
        if name in then.overall and type(then.overall[name]) is type(now.overall.get(name))
    ]
    old, new = (_positions(side, then.overall, shared) for side in (then, now))
    if not old.size:
        return []
    if len(old) > 1:
        # Columns count as far as they set the old segments apart, so noise cannot drown them.
        weights = np.minimum(old.var(axis=0), 1)
        apart = np.sqrt(_squared_distances(old, old, weights))
        # A chance splinter lies close to its parent, and would make any move look long.
        others = ~np.eye(len(old), dtype=bool) & [is_firm(segment) for segment in then.segments]
        nearest = np.where(others, apart, apart.max()).min(axis=1)
        yardsticks = np.maximum(nearest, SHORTEST_YARDSTICK)
    else:
        weights, yardsticks = np.full(old.shape[1], 1 / len(shared)), np.ones(1)
    # Two samples of one segment differ by about this much, which is no movement.
    chance = weights.sum() * (_noise(then.segments)[:, None] + _noise(now.segments))
    moved = np.sqrt(np.maximum(_squared_distances(old, new, weights) - chance, 0))
    moved /= yardsticks[:, None]
    likeness = np.maximum(1 - moved, 0)
    # A firm segment has the stronger claim where a splinter of it wants the same heir.
    claims = np.array([[1 if is_firm(segment) else 0.5] for segment in then.segments])
    pairs = zip(*linear_sum_assignment(likeness * claims, maximize=True), strict=True)
    return [Match(int(i), int(j), float(likeness[i, j])) for i, j in pairs]


def _noise(segments: Sequence[Segment]) -> Floats:
    return np.array([1 / max(segment.rows, 1) for segment in segments])


def _squared_distances(left: Floats, right: Floats, weights: Floats) -> Floats:
    return np.array([np.square(right - position) @ weights for position in left])


def _positions(profiles: Profiles, ruler: Description, columns: Sequence[str]) -> Floats:
    """Each segment as a point, in standard deviations of the baseline's whole table."""

    def coordinates(segment: Segment) -> Iterator[float]:
        for name in columns:
            whole, part = ruler[name], segment.columns.get(name, profiles.overall[name])
            if isinstance(whole, Levels) and isinstance(part, Levels):
                # A row that changes level moves two shares, and should count once.
                unit = SHARE_SPREAD * np.sqrt(2)
                yield from (part.shares.get(level, 0) / unit for level in whole.shares)
            elif isinstance(whole, Numbers) and isinstance(part, Numbers) and whole.spread:
                yield from ((part.mean - whole.mean) / whole.spread, part.spread / whole.spread)

    return np.array([list(coordinates(segment)) for segment in profiles.segments])
