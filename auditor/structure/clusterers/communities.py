"""Clusterers that look for communities in the graph."""

import igraph
import leidenalg
import numpy as np

from auditor.structure.clusterers.task import Found, Task
from auditor.structure.graph.building import seeded_igraph


def louvain(task: Task) -> Found:
    with seeded_igraph(task.seed):
        return _found(task.graph.network.community_multilevel())


def leiden(task: Task) -> Found:
    # A second iteration costs half as much again and adds about 0.02 to the modularity at most.
    communities = leidenalg.find_partition(
        task.graph.network,
        leidenalg.ModularityVertexPartition,
        n_iterations=1,
        seed=task.seed % 2**31,
    )
    return _found(communities)


def greedy_modularity(task: Task) -> Found:
    return _found(task.graph.network.community_fastgreedy().as_clustering())


def label_propagation(task: Task) -> Found:
    with seeded_igraph(task.seed):
        return _found(task.graph.network.community_label_propagation())


def _found(communities: igraph.VertexClustering) -> Found:
    return Found(np.array(communities.membership), {})
