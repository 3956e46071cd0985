"""What has changed since a baseline, as a record and as metrics."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from auditor.baseline.matching import LEAST_LIKENESS, is_firm, pair_segments
from auditor.baseline.stored import Baseline
from auditor.gate import Verdict
from auditor.metrics import Measure, Undefined
from auditor.segments import Profiles


@dataclass(frozen=True)
class SegmentChange:
    number: int
    #: None for a new segment.
    share_then: float | None
    #: None for a segment that has vanished or merged.
    share_now: float | None
    #: Whether it is gone although it was stable enough to be expected back.
    lost: bool = False


@dataclass(frozen=True)
class Changes:
    #: The baseline's file name, and the fingerprint of its table.
    name: str
    fingerprint: str
    #: Both verdicts leave out the rules on baselines.
    verdict_then: Verdict
    verdict_now: Verdict
    columns_added: tuple[str, ...]
    columns_removed: tuple[str, ...]
    #: Today's segments in their own order, then those that are gone.
    segments: tuple[SegmentChange, ...]
    profile_match: float
    depth_change: float | None

    @property
    def lost(self) -> list[int]:
        return [segment.number for segment in self.segments if segment.lost]

    @property
    def new(self) -> list[int]:
        return [segment.number for segment in self.segments if segment.share_then is None]

    def measures(self) -> dict[str, Measure]:
        shifts = (abs((s.share_now or 0) - (s.share_then or 0)) for s in self.segments)
        gone = sum(segment.share_now is None for segment in self.segments)
        no_depth = Undefined("one of the two audits has no depth")
        return {
            "baseline.verdict_changed": int(self.verdict_then is not self.verdict_now),
            "baseline.depth_change": no_depth if self.depth_change is None else self.depth_change,
            "baseline.segments_change": len(self.new) - gone,
            "baseline.segments_lost": len(self.lost),
            "baseline.segments_new": len(self.new),
            "baseline.profile_match": self.profile_match,
            "baseline.share_shift": min(sum(shifts) / 2, 1.0),
            "baseline.columns_added": len(self.columns_added),
            "baseline.columns_removed": len(self.columns_removed),
        }


def compare(
    baseline: Baseline, profiles: Profiles, used: Sequence[str], verdict: Verdict, depth: Measure
) -> Changes:
    old = baseline.profiles.segments
    pairs = pair_segments(baseline.profiles, profiles, [c for c in used if c in baseline.used])
    # Where one audit found groups and the other none, the whole table is no segment's heir.
    comparable = (len(old) > 1) == (len(profiles.segments) > 1)
    heirs = {p.now: old[p.then] for p in pairs if comparable and p.likeness >= LEAST_LIKENESS}
    # A lost segment's number is not handed on. Without groups there is only segment 0.
    numbers = count(max(s.number for s in old) + 1 if comparable and len(old) > 1 else 0)
    current = [
        SegmentChange(heirs[place].number, heirs[place].share, segment.share)
        if place in heirs
        else SegmentChange(next(numbers), None, segment.share)
        for place, segment in enumerate(profiles.segments)
    ]
    # Of groups that give way to one population, even the unstable ones are lost. A baseline
    # without groups has none to lose.
    gone = [
        SegmentChange(
            segment.number,
            segment.share,
            share_now=None,
            lost=len(old) > 1 and (is_firm(segment) or not comparable),
        )
        for segment in old
        if segment not in heirs.values()
    ]
    likeness = {pair.then: pair.likeness for pair in pairs if comparable}
    firm = [place for place, segment in enumerate(old) if is_firm(segment)] or range(len(old))
    return Changes(
        name=baseline.name,
        fingerprint=baseline.fingerprint,
        verdict_then=baseline.verdict,
        verdict_now=verdict,
        columns_added=tuple(name for name in used if name not in baseline.used),
        columns_removed=tuple(name for name in baseline.used if name not in used),
        segments=(*current, *gone),
        profile_match=min(likeness.get(place, 0.0) for place in firm),
        depth_change=(
            None
            if baseline.depth is None or isinstance(depth, Undefined)
            else depth - baseline.depth
        ),
    )
