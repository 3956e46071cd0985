"""Everything that the outputs show. It holds no raw row, no key value and no rare level."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from auditor.config import Pack, Settings, Severity
from auditor.gate import Decision, Verdict
from auditor.metrics import Measure, Undefined

# Only named here, so that the command line starts without the libraries behind them.
if TYPE_CHECKING:
    from auditor._utils.arrays import Floats, Ints
    from auditor.baseline import Changes, Reference
    from auditor.indices import External
    from auditor.keeping import Model
    from auditor.segments import Drivers, Level, Profiles, Slicing
    from auditor.separation import Separation
    from auditor.structure import Comparison, GraphSummary
    from auditor.table import Column, Finding, Violation


@dataclass(frozen=True)
class Provenance:
    """What it takes to get the same result again."""

    fingerprint: str
    seed: int
    settings: Settings
    pack: Pack
    fail_on: Severity
    #: By distribution name, beginning with `auditor` and `python`.
    versions: Mapping[str, str]
    command: str
    #: Seconds for each stage: the only part of a record that differs from run to run.
    timings: Mapping[str, float]


@dataclass(frozen=True, eq=False, repr=False)
class AuditRecord:
    #: The table's name.
    name: str
    decision: Decision
    #: Every metric of the catalogue, in its order.
    measures: Mapping[str, Measure]
    #: A column that others determine is not used, and its reason says so.
    columns: tuple[Column, ...]
    violations: tuple[Violation, ...]
    findings: tuple[Finding, ...]
    #: How rows of one entity were recognised; None where every row stands alone.
    entity: str | None
    separation: Separation
    #: The segments by falling size, or a single one where no groups were found. With a baseline
    #: they keep its numbers, so a segment's `number` need not be its position.
    profiles: Profiles
    #: From coarse to fine. Its branches hold positions among `profiles.segments`.
    tree: tuple[Level, ...]
    drivers: Drivers
    #: The best slices: of a table without groups, or of any table when they are asked for.
    slicing: Slicing | None
    #: The keys of the user's own names that match no segment and no slice.
    unused_names: tuple[str, ...]
    #: The audit of each named set of columns.
    sets: Mapping[str, AuditRecord]
    #: The embedded rows on a map with two axes (one for a single column), and their segments.
    points: Floats
    point_segments: Ints
    graph: GraphSummary
    comparison: Comparison
    #: The segments against the column of labels, with its rare levels pooled.
    external: External | None
    #: What labels other rows, and what a later audit sets its rows against.
    segmenter: Model
    reference: Reference
    #: What gives other rows the slices of `slicing`.
    slicer: Model | None
    baseline: Changes | None
    provenance: Provenance

    @property
    def verdict(self) -> Verdict:
        return self.decision.verdict

    @property
    def metrics(self) -> dict[str, float | None]:
        """Every metric by name; None where it is undefined, and `measures` then says why."""
        return {
            name: None if isinstance(measure, Undefined) else measure
            for name, measure in self.measures.items()
        }

    @property
    def has_groups(self) -> bool:
        return len(self.profiles.segments) > 1

    def numbered(self, branches: Iterable[Iterable[int]]) -> list[list[int]]:
        """Branches of the tree, with each segment's number in place of its position."""
        return [[self.profiles.segments[at].number for at in branch] for branch in branches]
