"""Puts the evidence before the gate, and makes the segments agree with its verdict."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np

from auditor.analysis import Analysis
from auditor.arrays import Ints
from auditor.baseline.changes import Changes, compare
from auditor.baseline.stored import Baseline
from auditor.evidence.catalogue import METRICS
from auditor.evidence.comparison import External, external
from auditor.evidence.records import NO_GROUPS, Measure, Undefined
from auditor.gate.verdict import Decision, decide, rejects_groups
from auditor.record import AuditRecord, Provenance
from auditor.request import Request
from auditor.segments.profiles import FEWEST_ROWS, Profiles, profile_segments
from auditor.segments.records import Drivers, Segmentation
from auditor.table import table_measures
from auditor.table.records import Column, Table

RARE_LEVELS = "(rare levels)"

#: Why the metrics of a stage are missing when it had nothing to work on.
ABSENT = {"baseline": "no baseline was given", "labels": "no column of labels was given"}


@dataclass(frozen=True)
class Judgement:
    #: With a single segment if the rules reject the groups.
    analysis: Analysis
    columns: tuple[Column, ...]
    measures: Mapping[str, Measure]
    profiles: Profiles
    changes: Changes | None
    decision: Decision

    @property
    def numbers(self) -> Ints:
        """The published number of each of the analysis's segments."""
        return np.array([segment.number for segment in self.profiles.segments])


def judge(
    table: Table, analysis: Analysis, request: Request, baseline: Baseline | None
) -> Judgement:
    rules, fail_on = request.pack.rules, request.fail_on
    measures = _complete({**table_measures(table), **analysis.measures})
    if analysis.segments.count > 1 and rejects_groups(rules, measures, fail_on):
        analysis = _without_groups(analysis, table, request.labels)
    columns = tuple(_as_analysed(column, analysis) for column in table.columns)
    used = [column.name for column in columns if column.used]
    measures = _complete({**measures, **analysis.measures, "table.columns_used": len(used)})
    described = [column for column in columns if column.name not in (table.key, request.entity)]
    segments = analysis.segments
    profiles = profile_segments(table.sample, described, segments.labels, segments.stability)

    changes = None
    if baseline is not None:
        own_rules = [rule for rule in rules if not rule.metric.startswith("baseline.")]
        alone = decide(own_rules, measures, fail_on, has_baseline=True).verdict
        changes = compare(baseline, profiles, used, alone, measures["separation.depth"])
        measures |= changes.measures()
        kept = zip(profiles.segments, changes.segments, strict=False)
        profiles = replace(profiles, segments=tuple(replace(s, number=c.number) for s, c in kept))
    decision = decide(rules, measures, fail_on, has_baseline=baseline is not None)
    return Judgement(analysis, columns, measures, profiles, changes, decision)


def record_of(table: Table, judgement: Judgement, provenance: Provenance) -> AuditRecord:
    analysis, numbers = judgement.analysis, judgement.numbers
    return AuditRecord(
        name=table.name,
        decision=judgement.decision,
        measures=judgement.measures,
        columns=judgement.columns,
        violations=table.violations,
        findings=table.findings,
        entity=analysis.entity,
        separation=analysis.separation,
        profiles=judgement.profiles,
        drivers=analysis.drivers,
        points=analysis.points,
        point_segments=numbers[analysis.segments.labels[analysis.embedded_rows]],
        graph=analysis.graph,
        comparison=analysis.comparison,
        external=analysis.external and _published(analysis.external, numbers),
        baseline=judgement.changes,
        provenance=provenance,
    )


def _complete(measures: Mapping[str, Measure]) -> dict[str, Measure]:
    """Every metric of the catalogue, as a plain finite number or as undefined."""

    def plain(name: str) -> Measure:
        absent = ABSENT.get(name.partition(".")[0], "this audit does not measure it")
        measure = measures.get(name, Undefined(absent))
        if isinstance(measure, Undefined):
            return measure
        if not math.isfinite(measure):
            return Undefined("it is not a finite number")
        return int(measure) if isinstance(measure, Integral) else float(measure)

    return {name: plain(name) for name in METRICS}


def _as_analysed(column: Column, analysis: Analysis) -> Column:
    reason = analysis.left_out.get(column.name)
    return replace(column, used=False, reason=reason) if reason else column


def _without_groups(analysis: Analysis, table: Table, labels: str | None) -> Analysis:
    whole = Segmentation.whole(len(table.sample))
    validation = external(whole.labels, table.sample[labels]) if labels else None
    measures = {
        **analysis.measures,
        **{name: NO_GROUPS for name in METRICS if name.startswith("segments.")},
        **(validation.measures if validation else {}),
        "segments.count": 1,
        "segments.smallest_share": 1.0,
    }
    return replace(
        analysis, measures=measures, segments=whole, drivers=Drivers({}, None), external=validation
    )


def _published(validation: External, numbers: Ints) -> External:
    counts = np.array(validation.counts, dtype=int).reshape(
        len(validation.counts), len(validation.levels)
    )
    common = counts.sum(axis=0) >= FEWEST_ROWS
    levels = [level for level, shown in zip(validation.levels, common, strict=True) if shown]
    if not common.all():
        levels.append(RARE_LEVELS)
        counts = np.column_stack([counts[:, common], counts[:, ~common].sum(axis=1)])
    return replace(
        validation,
        segments=tuple(numbers[list(validation.segments)].tolist()),
        levels=tuple(levels),
        counts=tuple(map(tuple, counts.tolist())),
    )
