"""What has changed since a baseline, as records and as metrics."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from auditor.gate import Verdict
from auditor.metrics import Measure, Undefined


class Fate(StrEnum):
    KEPT = "kept"
    #: Hardly any row falls in it.
    VANISHED = "vanished"
    #: The gap between it and a neighbour has filled.
    MERGED = "merged"
    NEW = "new"


@dataclass(frozen=True)
class SegmentChange:
    number: int
    fate: Fate
    #: None for a new segment.
    share_then: float | None
    #: None for a segment that has vanished or merged.
    share_now: float | None

    @property
    def lost(self) -> bool:
        return self.fate in (Fate.VANISHED, Fate.MERGED)


@dataclass(frozen=True)
class Move:
    """The largest change in one column."""

    column: str
    #: What `then` and `now` are: the same quantile of its numbers, the share of its filled cells
    #: at one level, or the share of its cells that are blank.
    of: Literal["quantile", "level", "blanks"]
    then: float
    now: float
    probability: float | None = None
    level: str | None = None
    #: Where all its quantiles have changed by about one factor, that factor.
    factor: float | None = None


@dataclass(frozen=True)
class Drift:
    """How today's rows differ from the baseline's, beyond what sampling explains."""

    #: The baseline's segments, then any new ones.
    segments: tuple[SegmentChange, ...]
    share_shift: float
    profile_match: float
    #: The share of the rows that are unlike any of the baseline's segments.
    unlike_share: float
    #: The largest first.
    moves: tuple[Move, ...]
    #: Pairs of columns that went together and no longer do, the closest first.
    broken_links: tuple[tuple[str, str], ...]
    columns_added: tuple[str, ...]
    columns_removed: tuple[str, ...]
    depth_change: float | None
    #: Whether the baseline's segmenter still fits, and so has labelled today's rows.
    segmenter_kept: bool

    @property
    def lost(self) -> list[int]:
        return [segment.number for segment in self.segments if segment.lost]

    @property
    def new(self) -> list[int]:
        return [segment.number for segment in self.segments if segment.fate is Fate.NEW]


@dataclass(frozen=True)
class Changes(Drift):
    #: The baseline's file name, and the fingerprint of its table.
    name: str
    fingerprint: str
    #: Both verdicts leave out the rules on baselines.
    verdict_then: Verdict
    verdict_now: Verdict
    segments_change: int

    @property
    def measures(self) -> dict[str, Measure]:
        no_depth = Undefined("one of the two audits has no depth")
        return {
            "baseline.verdict_changed": int(self.verdict_then is not self.verdict_now),
            "baseline.depth_change": no_depth if self.depth_change is None else self.depth_change,
            "baseline.segments_change": self.segments_change,
            "baseline.segments_lost": len(self.lost),
            "baseline.segments_new": len(self.new),
            "baseline.profile_match": self.profile_match,
            "baseline.share_shift": self.share_shift,
            "baseline.unlike_share": self.unlike_share,
            "baseline.columns_moved": len(self.moves),
            "baseline.links_broken": len(self.broken_links),
            "baseline.columns_added": len(self.columns_added),
            "baseline.columns_removed": len(self.columns_removed),
        }
