"""The default recipe: a weighted embedding, a pruned graph and every clusterer."""

from auditor.structure.clusterers import CLUSTERERS
from auditor.structure.embedding.mixed import embed
from auditor.structure.recipes.cutoffs import cluster_at_cutoffs
from auditor.structure.recipes.records import Clustering, Ingredients

#: The smallest segment then has 30 rows by default. The separation test sees the whole sample.
EMBEDDED_ROWS = 1500


def cluster(given: Ingredients) -> Clustering:
    settings, seed = given.settings, given.seed
    rows = given.encoded.independent[:EMBEDDED_ROWS]
    points = embed(given.filled[rows], given.encoded.encoder.design, given.axes, seed)
    graph, found = cluster_at_cutoffs(points, settings, seed, list(CLUSTERERS), full=False)
    return Clustering(rows, points, graph, found)
