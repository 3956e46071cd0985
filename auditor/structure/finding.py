"""Embeds, links and clusters the rows, and measures what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass

from auditor._utils.arrays import Floats, Ints
from auditor.indices import tendency
from auditor.metrics import Measure
from auditor.structure.agreement import agreement
from auditor.structure.comparison import Comparison, compare
from auditor.structure.embedding.mixed import flat_map, principal
from auditor.structure.graph import GraphSummary, summarise
from auditor.structure.recipes import RECIPES
from auditor.structure.recipes.records import Ingredients


@dataclass(frozen=True)
class Structure:
    #: Positions in the table's sample of the rows that were embedded, linked and clustered.
    rows: Ints
    points: Floats
    #: Those rows on a map with two axes, or one where the table has a single column.
    map: Floats
    graph: GraphSummary
    comparison: Comparison
    measures: Mapping[str, Measure]


def find_structure(given: Ingredients, segments: Ints, components: Floats) -> Structure:
    clustering = RECIPES[given.settings.recipe](given)
    rows, points = clustering.rows, clustering.points
    graph = summarise(points, clustering.graph, seed=given.seed)
    comparison = compare(points, clustering.graph, clustering.partitions)
    measures = {
        "embedding.dimensions": points.shape[1],
        "graph.rows": len(points),
        "graph.cutoff": graph.cutoff,
        "graph.edges": graph.edges,
        "graph.noise_modularity": graph.noise_modularity,
        **comparison.measures,
        **agreement(clustering.partitions, segments[rows]),
        # On the columns themselves, because the network tightens whatever lumps there are.
        **tendency(principal(components[: len(points)]), seed=given.seed),
    }
    return Structure(
        rows, points, flat_map(points, given.filled[rows]), graph, comparison, measures
    )
