"""Asks of today's rows whether the baseline's segments, columns and links are still there."""

from collections.abc import Container, Iterator, Mapping, Sequence

import numpy as np

from auditor._utils.arrays import Floats, Ints, Mask
from auditor.baseline.borders import merged_segments
from auditor.baseline.chance import Chance
from auditor.baseline.changes import Drift, Fate, SegmentChange
from auditor.baseline.likeness import likenesses
from auditor.baseline.links import broken_links
from auditor.baseline.moves import Mover
from auditor.baseline.placing import Placing
from auditor.baseline.reading import Baseline
from auditor.keeping import UNLIKE
from auditor.segments import Segment, profile_segments
from auditor.separation import Valley
from auditor.table import Column, Kind

#: A segment has vanished when less than this much of its share is left.
LEFT = 0.25
#: Without stored borders, a segment that was not found again has merged if its profile has moved
#: over 40% of the way to its neighbour. Two equal segments that merge each move half of it.
LEAST_LIKENESS = 0.6


def measure_drift(
    baseline: Baseline,
    placing: Placing,
    valley: Valley,
    chance: Chance,
    *,
    newcomers: Ints,
    heirs: Mapping[int, int],
    may_keep: bool,
) -> Drift:
    """Every test leaves out the rows of new groups, which would seem to move everything.

    Args:
        newcomers: For each row, the number of the new group that it is in, or -1.
        heirs: The baseline's number for each of today's own segments that matches one.
        may_keep: Whether today's options allow the baseline's segments.
    """
    old, reference, placed = baseline.profiles.segments, baseline.reference, placing.placed
    # A model that labelled few rows may have segments that its result does not describe.
    is_in: Mask = np.equal.outer(placing.numbers, [segment.number for segment in old])
    is_in[newcomers >= 0] = False
    among: Mask = np.asarray(is_in.any(axis=1)) | (not is_in.any())
    frame, places = placing.frame[among], is_in[among].argmax(axis=1)
    then, now = np.array([segment.share for segment in old]), is_in.mean(axis=0)
    resized = [
        chance.differ(was, baseline.rows, share, len(is_in), len(old))
        for was, share in zip(then, now, strict=True)
    ]

    columns = [Column(name, baseline.used[name], True, None, 0) for name in map(str, frame)]
    undated = [column.name for column in columns if column.kind is not Kind.DATE]
    profiles = profile_segments(frame, columns, places, [1.0] * len(old))
    likeness = likenesses(baseline.profiles, profiles, undated)
    moves = Mover(baseline, frame, places, chance).moves()
    absent = baseline.used.keys() - set(frame)
    links: tuple[tuple[str, str], ...] = ()
    if placed:
        merged = merged_segments(reference.borders, placed, among, chance)
        skipped = absent | {move.column for move in moves}
        links = broken_links(reference.links, baseline.rows, placed, among, chance, skipped)
    else:
        moved = (s.number for s, like in zip(old, likeness, strict=True) if like < LEAST_LIKENESS)
        merged = set(moved) - set(heirs.values()) if baseline.has_groups else set()

    emptied = np.array(resized) & (now < LEFT * then) & baseline.has_groups
    segments = [*_fates(old, now, emptied, merged), *_new_segments(newcomers)]
    lost = [segment.lost for segment in segments[: len(old)]]
    used = [column.name for column in valley.columns if column.used]
    changed = absent or moves or links or any(each.fate is not Fate.KEPT for each in segments)
    kept = bool(may_keep and placed and baseline.has_groups and not changed)
    return Drift(
        segments=tuple(segments),
        share_shift=float((then - now).clip(min=0).sum()) if any(resized) else 0.0,
        profile_match=float(np.where(lost, 0, likeness).min()),
        unlike_share=float(np.mean(placing.remoteness > UNLIKE)),
        moves=moves,
        broken_links=links,
        columns_added=() if kept else tuple(name for name in used if name not in baseline.used),
        columns_removed=() if kept else tuple(name for name in baseline.used if name not in used),
        depth_change=None if baseline.depth is None else valley.separation.depth - baseline.depth,
        segmenter_kept=kept,
    )


def _fates(
    old: Sequence[Segment], shares: Floats, emptied: Mask, merged: Container[int]
) -> Iterator[SegmentChange]:
    for segment, share, is_empty in zip(old, shares.tolist(), emptied, strict=True):
        if is_empty or segment.number in merged:
            fate = Fate.VANISHED if is_empty else Fate.MERGED
            yield SegmentChange(segment.number, fate, segment.share, None)
        else:
            yield SegmentChange(segment.number, Fate.KEPT, segment.share, share)


def _new_segments(newcomers: Ints) -> Iterator[SegmentChange]:
    for number in np.unique(newcomers[newcomers >= 0]).tolist():
        yield SegmentChange(number, Fate.NEW, None, float(np.mean(newcomers == number)))
