"""Compares rows and segments with the profiles of a baseline's segments."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from auditor._utils.arrays import Floats, Ints
from auditor.segments import Description, Levels, Numbers, Profiles, Segment

#: Interlocked shapes have nearly equal profiles. Moves are never measured against a distance
#: shorter than this many standard deviations, or sampling noise would part them.
SHORTEST_YARDSTICK = 0.5
#: A level's share has a standard deviation of at most a half.
SHARE_SPREAD = 0.5
#: In standard deviations. The mean of a long tail, which lies further out, is mostly chance.
FARTHEST = 2
#: A segment is taken to spread over at least this share of the whole table's spread, and to hold
#: at least this share of every level, so that no one cell decides a row's segment.
LEAST_SPREAD, LEAST_SHARE = 0.1, 0.01
#: In a segment's own standard deviations, the root mean square that nearly all its rows lie within.
REACH = 2.5


def likenesses(then: Profiles, now: Profiles, columns: Iterable[str]) -> Floats:
    """For each segment, which has the same place in both: 1 where its profile is unchanged, and 0
    where it has moved as far as its nearest neighbour lay."""
    shared = [
        name
        for name in columns
        if name in then.overall and type(then.overall[name]) is type(now.overall.get(name))
    ]
    old, new = (_positions(side, then.overall, shared) for side in (then, now))
    if not old.size:
        return np.ones(len(old))
    if len(old) > 1:
        # Columns count as far as they set the old segments apart, so noise cannot drown them.
        weights = np.minimum(old.var(axis=0), 1)
        apart = np.sqrt([np.square(old - position) @ weights for position in old])
        np.fill_diagonal(apart, np.inf)
        yardsticks = np.maximum(apart.min(axis=1), SHORTEST_YARDSTICK)
    else:
        weights, yardsticks = np.full(old.shape[1], 1 / len(shared)), np.ones(1)
    # Two samples of one segment differ by about this much, which is no movement.
    chance = weights.sum() * (_noise(then.segments) + _noise(now.segments))
    moved = np.sqrt(np.maximum(np.square(new - old) @ weights - chance, 0)) / yardsticks
    # A segment with too few rows for a profile has shown no move.
    return np.where([bool(segment.columns) for segment in now.segments], (1 - moved).clip(0), 1)


def likeliest_segments(frame: pd.DataFrame, profiles: Profiles) -> tuple[Ints, Floats]:
    """For a baseline without a segmenter: each row's place among its segments, by naive Bayes, and
    the row's distance from that segment as a multiple of its reach."""
    segments = profiles.segments
    squares, numbers = np.zeros((len(frame), len(segments))), np.zeros(len(frame))
    costs = np.tile(-np.log([max(s.share, 1e-9) for s in segments]), (len(frame), 1))
    for name in frame:
        whole = profiles.overall[str(name)]
        parts = [segment.columns.get(str(name), whole) for segment in segments]
        filled = frame[name].notna().to_numpy()
        for at, part in enumerate(parts):
            if isinstance(part, Levels):
                shares = frame[name].astype(object).map(part.shares).to_numpy(float)
                costs[filled, at] -= np.log(np.fmax(shares[filled], LEAST_SHARE))
            elif isinstance(whole, Numbers) and whole.spread:
                spread = max(part.spread, LEAST_SPREAD * whole.spread)
                square = np.square((frame[name].to_numpy(float)[filled] - part.mean) / spread)
                squares[filled, at] += square
                # Student's t with 4 degrees of freedom, since amounts have long tails.
                costs[filled, at] += 2.5 * np.log1p(square / 4) + np.log(spread)
        numbers += filled & isinstance(whole, Numbers)
    places = costs.argmin(axis=1)
    return places, np.sqrt(squares[np.arange(len(frame)), places] / numbers.clip(1)) / REACH


def _noise(segments: Sequence[Segment]) -> Floats:
    return np.array([1 / max(segment.rows, 1) for segment in segments])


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
                yield np.clip((part.mean - whole.mean) / whole.spread, -FARTHEST, FARTHEST)

    return np.array([list(coordinates(segment)) for segment in profiles.segments])
