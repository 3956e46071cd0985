"""The audit from end to end: read the table, measure it, and put the evidence before the gate."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from auditor._utils.files import StrPath
from auditor._utils.stopwatch import Stopwatch
from auditor._utils.threads import one_thread
from auditor._utils.versions import versions
from auditor.baseline import compare, read_baseline
from auditor.config import Request, is_path, prepare
from auditor.features import encode
from auditor.gate import Gate
from auditor.io import is_query
from auditor.report import Provenance
from auditor.result import Audit
from auditor.segments import Labeller, find_segments, published
from auditor.separation import find_valley
from auditor.structure import find_structure
from auditor.table import read_table, table_measures


def audit(
    source: Any,
    rules: StrPath = "default",
    schema: Any = None,
    ignore: Iterable[Hashable] = (),
    labels: Hashable | None = None,
    seed: int = 0,
    *,
    progress: Callable[[str], None] | None = None,
    **options: Any,
) -> Audit:
    """Tells whether a table holds distinct groups of rows.

    Args:
        source: A path, or a pandas, polars, Arrow, ibis or Spark table, which is never changed.
        rules: `default`, `strict`, `paper`, or the path of a rule pack.
        schema: A contract for every row: a pandera schema, a model or the path of a YAML file.
        ignore: Columns to leave out.
        labels: A column of known classes to compare the segments with. It is never an input.
        seed: The same table and seed give the same result.
        progress: Called with the name of each stage as it starts. Nothing is printed.
        options: Any other option of `auditor check` on the audit or on reading, by its config
            key, such as `entity`, `baseline`, `fail_on`, `separator` or `kinds`.

    Raises:
        InputError: The table, the rules or an option cannot be used. A table without groups is
            no error: its verdict is `fail`.
    """
    named = {"rules": rules, "schema": schema, "ignore": ignore, "labels": labels, "seed": seed}
    result = run(prepare(source, named | options), progress)
    if not (is_path(source) or is_query(source)):
        # The caller may change the frame before asking for its segments.
        result.labeller.series()
    return result


def run(request: Request, progress: Callable[[str], None] | None = None) -> Audit:
    watch = Stopwatch(progress)
    baseline = None if request.baseline is None else read_baseline(request.baseline)

    watch.start("reading the table")
    settings, seed = request.settings, request.seed
    table = read_table(
        request.source, request.reading, schema=request.schema, seed=seed, **request.roles
    )
    gate = Gate(request.pack.rules, request.fail_on, has_baseline=baseline is not None)
    with one_thread():
        watch.start("encoding the columns")
        features = encode(table)
        watch.start("testing for a valley between groups")
        valley = find_valley(table, features, settings.smallest_segment, seed)
        watch.start("embedding and clustering the rows")
        structure = find_structure(table, features, settings, seed)
        gate = gate.given(table_measures(table), valley.measures, structure.measures)
        watch.start("finding the segments")
        segments = find_segments(table, valley, structure, settings, accepted=gate.accepts_groups)
    watch.start("applying the rules")
    columns = valley.columns
    gate, profiles, changes = gate.given(segments.measures), segments.profiles, None
    if baseline:
        used = [column.name for column in columns if column.used]
        changes = compare(baseline, profiles, used, gate.decision.verdict, valley.separation.depth)
        gate = gate.given(changes.measures())
        kept = zip(profiles.segments, changes.segments, strict=False)
        profiles = replace(profiles, segments=tuple(replace(s, number=c.number) for s, c in kept))
    gate, numbers = gate.closed(), np.array([segment.number for segment in profiles.segments])
    return Audit(
        name=table.name,
        decision=gate.decision,
        measures=gate.measures,
        columns=columns,
        violations=table.violations,
        findings=table.findings,
        entity=valley.features.entity,
        separation=valley.separation,
        profiles=profiles,
        tree=segments.segmentation.tree,
        drivers=segments.drivers,
        points=structure.map,
        point_segments=numbers[segments.segmentation.labels[structure.rows]],
        graph=structure.graph,
        comparison=structure.comparison,
        external=segments.external and published(segments.external, numbers),
        baseline=changes,
        provenance=Provenance(
            table.fingerprint,
            seed,
            settings,
            request.pack,
            request.fail_on,
            versions(),
            request.command,
            watch.timings(),
        ),
        labeller=Labeller(table, segments.segmentation, numbers, segments.slicer),
        inputs=request.inputs,
    )
