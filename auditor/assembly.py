"""Gathers what the stages found into one result, with the segmenter, the slices and the names."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from auditor._utils.stopwatch import Stopwatch
from auditor._utils.versions import versions
from auditor.baseline import Changes, Succession, measure_reference
from auditor.config import Request
from auditor.gate import Cause, Gate
from auditor.keeping import Labeller, keep, keep_slices
from auditor.report import Provenance
from auditor.result import Audit
from auditor.segments import Segments, describe_slices, with_own_names
from auditor.separation import Valley
from auditor.structure import Structure
from auditor.table import Table

#: With these causes there are no segments, and rows enough to say something all the same.
SLICED = (Cause.ONE_POPULATION, Cause.NO_STRUCTURE, Cause.SMALL_GROUPS)


class Stages(NamedTuple):
    table: Table
    valley: Valley
    structure: Structure
    succession: Succession
    segments: Segments
    gate: Gate
    changes: Changes | None


def assemble(
    stages: Stages, request: Request, sets: Mapping[str, Audit], watch: Stopwatch
) -> Audit:
    table, valley, structure, succession, segments, gate, changes = stages
    shown = segments.profiles.overall
    placed = succession.kept or keep(table, valley.features, succession.segmentation, shown)
    slices_of = partial(keep_slices, table, segments.slicer, shown)
    count, slicing = request.slices if isinstance(request.slices, int) else None, None
    if request.slices or gate.decision.cause in SLICED:
        slicing = describe_slices(table, valley.columns, segments.slicer, count, structure.rows)
    profiles, slicing, unused_names = with_own_names(segments.profiles, slicing, request.names)
    return Audit(
        name=table.name,
        decision=gate.decision,
        measures=gate.measures,
        columns=valley.columns,
        violations=table.violations,
        findings=table.findings,
        entity=valley.features.entity,
        separation=valley.separation,
        profiles=profiles,
        tree=segments.segmentation.tree,
        drivers=segments.drivers,
        slicing=slicing,
        unused_names=unused_names,
        sets=sets,
        points=structure.map,
        point_segments=placed.numbers[structure.rows],
        graph=structure.graph,
        comparison=structure.comparison,
        external=segments.external,
        segmenter=placed.model,
        reference=measure_reference(placed, segments.profiles),
        slicer=slices_of(count) if slicing else None,
        baseline=changes,
        provenance=_provenance(request, table.fingerprint, watch),
        labeller=Labeller(table, placed.model, slices_of, inherited=placed is succession.kept),
        inputs=request.inputs,
    )


def _provenance(request: Request, fingerprint: str, watch: Stopwatch) -> Provenance:
    return Provenance(
        fingerprint,
        request.seed,
        request.settings,
        request.pack,
        request.fail_on,
        versions(),
        request.command,
        watch.timings(),
    )
