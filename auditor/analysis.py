"""Runs the measuring stages in order, from a table's sample to the evidence."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from auditor.arrays import Floats, Ints
from auditor.clusterers import run_clusterers
from auditor.embedding import embed
from auditor.encoding import encode
from auditor.evidence.agreement import agreement
from auditor.evidence.comparison import Comparison, External, compare, external
from auditor.evidence.indices import indices
from auditor.evidence.records import Measure
from auditor.evidence.tendency import tendency
from auditor.graph import GraphSummary, build_graph, summarise
from auditor.segments.dividing import Divider
from auditor.segments.drivers import find_drivers
from auditor.segments.records import Drivers, Segmentation
from auditor.separation import test_separation
from auditor.separation.records import Separation
from auditor.settings import Settings
from auditor.table.records import Table

#: Rows that are embedded, linked and clustered. The separation test sees the whole sample.
EMBEDDED_ROWS = 1500
#: Segments are sought up to this p-value, so that a rule pack more lenient than ours gets them.
WORTH_SEGMENTING = 0.3


@dataclass(frozen=True)
class Analysis:
    #: Every metric of the catalogue but those of the table, contract and quality stages;
    #: `table.entities` and `quality.derived_columns` are here.
    measures: Mapping[str, Measure]
    #: Columns that others determine, which are counted once, with the reason for each.
    derived: Mapping[str, str]
    #: How rows of one entity were recognised; None where every row stands alone.
    entity: str | None
    separation: Separation
    #: The groups that were found; a single segment where there are none.
    segments: Segmentation
    drivers: Drivers
    #: Cuts the rows into this many arbitrary slices.
    slicer: Callable[[int], Segmentation]
    #: Positions in the table's sample of the rows that were embedded, linked and clustered.
    embedded_rows: Ints
    points: Floats
    graph: GraphSummary
    comparison: Comparison
    external: External | None


def analyse(
    table: Table,
    settings: Settings,
    *,
    seed: int,
    entity: str | None = None,
    labels: str | None = None,
    progress: Callable[[str], None] = lambda stage: None,
) -> Analysis:
    rng, smallest = np.random.default_rng(seed), settings.smallest_segment
    progress("encoding the columns")
    encoded = encode(table, entity)
    layout = encoded.encoder.layout

    progress("testing for a valley between groups")
    separation, found = test_separation(encoded.matrix[encoded.independent], layout, smallest, rng)

    progress("finding the segments")
    divider = Divider(encoded, smallest, seed)
    segments, view, drivers = divider.whole(), divider.principal, Drivers({}, None)
    if separation.p_value < WORTH_SEGMENTING:
        segments, view = divider.segments(found)
        drivers = find_drivers(encoded, divider.filled, segments.labels, smallest, rng)

    progress("embedding the rows")
    embedded = encoded.independent[:EMBEDDED_ROWS]
    points = embed(divider.filled[embedded], layout, view.axes, seed)

    progress("clustering")
    graph = build_graph(points, cutoff=max(settings.cutoffs, default=None))
    partitions = run_clusterers(points, graph, seed=seed, smallest_segment=smallest)

    progress("weighing the evidence")
    summary, comparison = summarise(points, graph, seed=seed), compare(points, graph, partitions)
    known = None if labels is None else external(segments.labels, table.sample[labels])
    measures: dict[str, Measure] = {
        "table.entities": separation.rows,
        "quality.derived_columns": len(encoded.derived),
        "embedding.dimensions": points.shape[1],
        "graph.rows": len(points),
        "graph.cutoff": summary.cutoff,
        "graph.edges": summary.edges,
        "graph.noise_modularity": summary.noise_modularity,
        **comparison.measures,
        **agreement(partitions, segments.labels[embedded]),
        "separation.p_value": separation.p_value,
        "separation.depth": separation.depth,
        "separation.rows_needed": separation.rows_needed,
        **tendency(points, seed=seed),
        "segments.count": segments.count,
        "segments.smallest_share": float(np.bincount(segments.labels).min() / len(table.sample)),
        "segments.stability": min(segments.stability),
        **{f"segments.{k}": v for k, v in indices(points, segments.labels[embedded]).items()},
        "segments.single_column": int(drivers.hangs_on is not None),
        "slices.stability": divider.slice_stability(),
        **(known.measures if known else {}),
    }
    return Analysis(
        measures, encoded.derived, encoded.entity, separation, segments, drivers, divider.slices,
        embedded, points, summary, comparison, known,
    )  # fmt: skip
