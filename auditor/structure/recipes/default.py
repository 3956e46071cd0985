"""The default recipe: a weighted embedding, a pruned graph and every clusterer."""

import numpy as np
import pandas as pd

from auditor.config import Settings
from auditor.features import Features
from auditor.structure.clusterers import CLUSTERERS
from auditor.structure.embedding.mixed import embed
from auditor.structure.recipes.cutoffs import cluster_at_cutoffs
from auditor.structure.records import Clustering
from auditor.structure.reference import one_population

#: The smallest segment then has 20 rows by default. The separation test sees the whole sample.
EMBEDDED_ROWS = 1000
#: The methods that agreement is measured between, and one for the modularity.
ON_REFERENCE = [name for name, (family, _) in CLUSTERERS.items() if family != "graph"] + ["louvain"]


def cluster(sample: pd.DataFrame, features: Features, settings: Settings, seed: int) -> Clustering:
    design, rows = features.encoder.design, features.filled(EMBEDDED_ROWS)
    points = embed(rows, design, seed)
    graph, found = cluster_at_cutoffs(points, settings, seed, list(CLUSTERERS), full=False)
    noise = embed(one_population(rows, design, np.random.default_rng(seed)), design, seed)
    _, reference = cluster_at_cutoffs(noise, settings, seed, ON_REFERENCE, full=False)
    return Clustering(features.independent[:EMBEDDED_ROWS], points, graph, found, reference)
