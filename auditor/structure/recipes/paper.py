"""The published recipe: binned numbers, the full graph and five clusterers."""

from dataclasses import replace

import numpy as np
import pandas as pd

from auditor.config import Settings
from auditor.features import Features
from auditor.structure.embedding.binned import embed_binned
from auditor.structure.recipes.cutoffs import cluster_at_cutoffs
from auditor.structure.records import Clustering
from auditor.structure.reference import normal_like

#: Room for the paper's 2,240 customers. Greedy modularity's time on a full graph is about cubic.
EMBEDDED_ROWS = 2500
#: A full graph's modularity hardly changes with its rows, and its time is quadratic in them.
REFERENCE_ROWS = 1000
METHODS = ("louvain", "greedy_modularity", "label_propagation", "dbscan", "kmeans")


def cluster(sample: pd.DataFrame, features: Features, settings: Settings, seed: int) -> Clustering:
    # Copies of a row, derived columns and mostly blank ones all stay in: the paper prunes nothing.
    sample = sample.head(EMBEDDED_ROWS)
    points = embed_binned(sample, seed)
    graph, found = cluster_at_cutoffs(points, settings, seed, METHODS, full=True)
    # The noise is drawn in the embedding itself, since a second training would double the time.
    noise = normal_like(points[:REFERENCE_ROWS], np.random.default_rng(seed))
    fixed = replace(settings, cutoffs=(graph.cutoff,) if settings.cutoffs else ())
    _, reference = cluster_at_cutoffs(
        noise, fixed, seed, ("louvain", "dbscan", "kmeans"), full=True
    )
    return Clustering(np.arange(len(sample)), points, graph, found, reference)
