"""The published recipe: binned numbers, the full graph and five clusterers."""

import numpy as np

from auditor.structure.embedding.binned import embed_binned
from auditor.structure.recipes.cutoffs import cluster_at_cutoffs
from auditor.structure.recipes.records import Clustering, Ingredients

#: Room for the paper's 2,240 customers. Greedy modularity's time on a full graph is about cubic.
EMBEDDED_ROWS = 2500
METHODS = ("louvain", "greedy_modularity", "label_propagation", "dbscan", "kmeans")


def cluster(given: Ingredients) -> Clustering:
    # Copies of a row, derived columns and mostly blank ones all stay in: the paper prunes nothing.
    used = [column.name for column in given.table.columns if column.used]
    sample = given.table.sample[used].head(EMBEDDED_ROWS)
    points = embed_binned(sample, given.seed)
    graph, found = cluster_at_cutoffs(points, given.settings, given.seed, METHODS, full=True)
    return Clustering(np.arange(len(sample)), points, graph, found)
