"""The default recipe: a weighted embedding, a pruned graph and every clusterer."""

from auditor.clusterers import CLUSTERERS
from auditor.embedding import embed
from auditor.recipes.cutoffs import cluster_at_cutoffs
from auditor.recipes.records import Clustering, Ingredients

#: The smallest segment then has 30 rows by default. The separation test sees the whole sample.
EMBEDDED_ROWS = 1500


def cluster(given: Ingredients) -> Clustering:
    settings, seed = given.settings, given.seed
    rows = given.encoded.independent[:EMBEDDED_ROWS]
    points = embed(given.filled[rows], given.encoded.encoder.layout, given.axes, seed)
    graph, found = cluster_at_cutoffs(points, settings, seed, list(CLUSTERERS), full=False)
    return Clustering(rows, points, graph, found)
