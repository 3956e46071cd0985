"""Embeds, links and clusters the rows, and measures what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from auditor._utils.arrays import Floats, Ints
from auditor._utils.threads import one_thread
from auditor.config import Settings
from auditor.features import Features
from auditor.indices import tendency
from auditor.metrics import Measure, Undefined
from auditor.structure.agreement import agreement
from auditor.structure.comparison import Comparison, ScoredPartition, best_modularity, compare
from auditor.structure.graph import GraphSummary, summarise
from auditor.structure.projection import flat_map
from auditor.structure.records import Clustering

NOISE_DISCONNECTED = Undefined("the graph of one population is disconnected at the cut-off")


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

    def candidates(self, sample_rows: int) -> list[Ints]:
        """Each family's partition with the best silhouette, with -1 for unseen rows."""
        best = {}
        for scored in sorted(self.comparison.clusterers, key=_silhouette):
            best[scored.partition.family] = labels = np.full(sample_rows, -1)
            labels[self.rows] = scored.partition.labels
        return list(best.values())


def find_structure(
    sample: pd.DataFrame, features: Features, settings: Settings, seed: int
) -> Structure:
    """`sample` has the columns that the table stage offers, which only the paper recipe reads."""
    # Imported here, so that a process which only reads the results need not load torch.
    from auditor.structure.recipes import RECIPES

    with one_thread():
        return _measured(RECIPES[settings.recipe](sample, features, settings, seed), features, seed)


def _measured(clustering: Clustering, features: Features, seed: int) -> Structure:
    rows, points, partitions = clustering.rows, clustering.points, clustering.partitions
    graph = summarise(points, clustering.graph, [partition.labels for partition in partitions])
    comparison = compare(points, clustering.graph, partitions)
    on_noise = best_modularity(clustering.reference)
    measures = {
        "embedding.dimensions": points.shape[1],
        "graph.rows": len(points),
        "graph.cutoff": graph.cutoff,
        "graph.edges": graph.edges,
        "graph.noise_modularity": NOISE_DISCONNECTED if on_noise is None else on_noise,
        **comparison.measures,
        **{f"agreement.{name}": value for name, value in agreement(partitions).items()},
        **{f"agreement.noise_{n}": value for n, value in agreement(clustering.reference).items()},
        # On the columns themselves, because the network tightens whatever lumps there are.
        **tendency(features.filled(len(points)), features.encoder.design.steps, seed=seed),
    }
    shown = flat_map(points, np.nan_to_num(features.matrix[rows]))
    return Structure(rows, points, shown, graph, comparison, measures)


def _silhouette(scored: ScoredPartition) -> float:
    silhouette = scored.indices["silhouette"]
    return -1 if isinstance(silhouette, Undefined) else silhouette
