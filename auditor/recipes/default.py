"""The default recipe: a weighted embedding, a pruned graph and every clusterer."""

from auditor.clusterers import run_clusterers
from auditor.embedding import embed
from auditor.graph import build_graph
from auditor.recipes.records import Clustering, Ingredients

#: The smallest segment then has 30 rows by default. The separation test sees the whole sample.
EMBEDDED_ROWS = 1500


def default(given: Ingredients) -> Clustering:
    settings, seed = given.settings, given.seed
    rows = given.encoded.independent[:EMBEDDED_ROWS]
    points = embed(given.filled[rows], given.encoded.encoder.layout, given.axes, seed)
    graph = build_graph(points, cutoff=max(settings.cutoffs, default=None))
    found = run_clusterers(points, graph, seed=seed, smallest_segment=settings.smallest_segment)
    return Clustering(rows, points, graph, found)
