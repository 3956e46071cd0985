"""Clusterers that give each row to its nearest centre."""

import numpy as np

from auditor._utils.geometry import lloyd, nearest
from auditor.structure.clusterers.genetic import count_exemplars, evolve
from auditor.structure.clusterers.som import train_map
from auditor.structure.clusterers.task import Found, Task

#: Affinity propagation and the genetic fitness both take time quadratic in their rows.
AFFINITY_ROWS = 120
GENETIC_ROWS = 250
#: Generations without a fitter individual that end the search early.
PATIENCE = 5


def kmeans(task: Task) -> Found:
    """k by elbow, silhouette, Calinski-Harabasz and Davies-Bouldin together."""
    k = task.scan.best_k()
    _, labels = lloyd(task.points, task.scan.centres[k - 1])
    return Found(labels, {"k": k, "rows": task.scan.rows}, {"against_k": task.scan.curve()})


def ap_gkas(task: Task) -> Found:
    """Genetic k-means, with k by SSE and silhouette up to affinity propagation's count."""
    bound = max(2, count_exemplars(task.points[:AFFINITY_ROWS], task.seed))
    k = task.scan.best_k(("elbow", "silhouette"), bound)
    sample = task.points[:GENETIC_ROWS]
    distances = np.ascontiguousarray(task.scorer.distances[:GENETIC_ROWS, :GENETIC_ROWS])
    result = evolve(sample, distances, k, task.generator(), patience=PATIENCE)
    return Found(
        nearest(task.points, result.centres),
        {"k": k, "largest_k": bound, "generations": len(result.history) - 1, "rows": len(sample)},
        {"fitness": {"generation": tuple(range(len(result.history))), "fitness": result.history}},
    )


def som(task: Task) -> Found:
    """A self-organising map with as many units as k-means has clusters."""
    units = task.scan.best_k()
    labels = nearest(task.points, train_map(task.points, units, task.generator()))
    return Found(labels, {"units": units, "dead_units": units - len(np.unique(labels))})
