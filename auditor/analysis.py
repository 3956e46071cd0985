"""Runs the measuring stages in order, from a table's sample to the evidence."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from auditor.arrays import Floats, Ints
from auditor.embedding import flat_map, principal
from auditor.encoding import Encoded, encodings
from auditor.evidence.agreement import agreement
from auditor.evidence.comparison import Comparison, External, compare, external
from auditor.evidence.indices import indices
from auditor.evidence.records import NO_GROUPS, Measure
from auditor.evidence.tendency import tendency
from auditor.graph import GraphSummary, summarise
from auditor.recipes import RECIPES
from auditor.recipes.records import Ingredients
from auditor.segments.dividing import Divider
from auditor.segments.drivers import find_drivers
from auditor.segments.records import Drivers, Segmentation
from auditor.separation import measure_readings
from auditor.separation.records import Separation
from auditor.settings import Settings
from auditor.table.records import Table
from auditor.threads import one_thread

#: Segments are sought up to this p-value, so that a rule pack more lenient than ours gets them.
WORTH_SEGMENTING = 0.3


@dataclass(frozen=True)
class Analysis:
    #: Every metric of the catalogue but those of the table, contract and quality stages;
    #: `table.entities` and `quality.derived_columns` are here.
    measures: Mapping[str, Measure]
    #: Columns that others determine or that say too little, with the reason for each.
    left_out: Mapping[str, str]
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
    #: Those rows on a map with two axes, or one where the table has a single column.
    points: Floats
    graph: GraphSummary
    comparison: Comparison
    external: External | None


@one_thread()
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
    readings = encodings(table, entity)

    progress("testing for a valley between groups")
    encoded, separation, found = measure_readings(readings, smallest, rng)

    progress("finding the segments")
    divider = Divider(encoded, smallest, seed)
    segments, view = Segmentation.whole(len(table.sample)), divider.principal
    drivers = Drivers({}, None)
    if separation.p_value < WORTH_SEGMENTING:
        segments, view = divider.segments(found)
    if segments.count > 1:
        drivers = find_drivers(encoded, divider.filled, segments.labels, smallest, rng)

    progress("embedding and clustering the rows")
    given = Ingredients(table, encoded, divider.filled, view.axes, settings, seed)
    clustering = RECIPES[settings.recipe](given)
    points, embedded = clustering.points, segments.labels[clustering.rows]

    progress("weighing the evidence")
    graph = summarise(points, clustering.graph, seed=seed)
    comparison = compare(points, clustering.graph, clustering.partitions)
    known = None if labels is None else external(segments.labels, table.sample[labels])
    measures = {
        **_own_measures(encoded, separation, segments, drivers, points, graph),
        **comparison.measures,
        **agreement(clustering.partitions, embedded),
        # On the columns themselves, because the network tightens whatever lumps there are.
        **tendency(principal(divider.rows[: len(points)] @ divider.principal.axes), seed=seed),
        **{f"segments.{name}": index for name, index in indices(points, embedded).items()},
        **(known.measures if known else {}),
        "slices.stability": divider.slice_stability(),
    }
    return Analysis(
        measures=measures,
        left_out=encoded.left_out,
        entity=encoded.entity,
        separation=separation,
        segments=segments,
        drivers=drivers,
        slicer=divider.slices,
        embedded_rows=clustering.rows,
        points=flat_map(points, divider.filled[clustering.rows]),
        graph=graph,
        comparison=comparison,
        external=known,
    )


def _own_measures(
    encoded: Encoded,
    separation: Separation,
    segments: Segmentation,
    drivers: Drivers,
    points: Floats,
    graph: GraphSummary,
) -> dict[str, Measure]:
    """The metrics that are read straight off the stages' records."""
    grouped = segments.count > 1
    return {
        "table.entities": separation.rows,
        "quality.derived_columns": len(encoded.derived),
        "embedding.dimensions": points.shape[1],
        "graph.rows": len(points),
        "graph.cutoff": graph.cutoff,
        "graph.edges": graph.edges,
        "graph.noise_modularity": graph.noise_modularity,
        "separation.p_value": separation.p_value,
        "separation.depth": separation.depth,
        "separation.rows_needed": separation.rows_needed,
        "segments.count": segments.count,
        "segments.smallest_share": float(np.bincount(segments.labels).min() / len(segments.labels)),
        "segments.stability": min(segments.stability) if grouped else NO_GROUPS,
        "segments.single_column": int(drivers.hangs_on is not None) if grouped else NO_GROUPS,
    }
