"""The published recipe: binned numbers, the full graph and five clusterers."""

import numpy as np

from auditor.embedding.binned import embed_binned
from auditor.recipes.cutoffs import cluster_at_cutoffs
from auditor.recipes.records import Clustering, Ingredients

#: Room for the paper's 2,240 customers. Greedy modularity's time on a full graph is about cubic.
EMBEDDED_ROWS = 2500
METHODS = ("louvain", "greedy_modularity", "label_propagation", "dbscan", "kmeans")


def cluster(given: Ingredients) -> Clustering:
    table, derived = given.table, given.encoded.derived
    used = [column.name for column in table.columns if column.used and column.name not in derived]
    # Copies of a row stay in, as they do in the paper.
    sample = table.sample[used].head(EMBEDDED_ROWS)
    points = embed_binned(sample, given.seed)
    graph, found = cluster_at_cutoffs(points, given.settings, given.seed, METHODS, full=True)
    return Clustering(np.arange(len(sample)), points, graph, found)
