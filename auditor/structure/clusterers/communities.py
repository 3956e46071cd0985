"""Clusterers that look for communities in the graph.

igraph's own random methods draw from one generator for the whole process, which cannot be read
and so cannot be put back. leidenalg has a generator of its own.
"""

import random
import threading

import igraph
import leidenalg
import numpy as np
from scipy.sparse import csr_array

from auditor._utils.arrays import Floats, Ints
from auditor._utils.geometry import consecutive
from auditor.structure.clusterers.task import Found, Task

#: Labels settle in about twenty rounds. The rest allows for long chains.
MOST_ROUNDS = 100
#: The last few rows on a border take as many rounds again, so they move at once.
UNSETTLED = 0.005

_generator_in_use = threading.Lock()


def louvain(task: Task) -> Found:
    if not task.graph.full:
        return _louvain(task.graph.network, task.seed)
    # On the published recipe's millions of edges, leidenalg would take nine times as long.
    with _generator_in_use:
        igraph.set_random_number_generator(random.Random(int(task.seed)))
        try:
            return _found(task.graph.network.community_multilevel())
        finally:
            igraph.set_random_number_generator(random)


def leiden(task: Task) -> Found:
    # A second iteration costs half as much again and adds about 0.02 to the modularity at most.
    communities = leidenalg.find_partition(
        task.graph.network, leidenalg.ModularityVertexPartition, n_iterations=1, seed=task.seed
    )
    return _found(communities)


def greedy_modularity(task: Task) -> Found:
    if task.graph.full:
        return Found(_merge_greedily(task.graph.adjacency.toarray().astype(float)), {})
    return _found(task.graph.network.community_fastgreedy().as_clustering())


def label_propagation(task: Task) -> Found:
    """Each row takes the commonest label among its neighbours (Raghavan and others, 2007).

    Half of the rows move in each round, since labels that all move at once can swap for ever.
    """
    rng, rows, links = task.generator(), task.graph.rows, task.graph.adjacency
    labels: Ints = rng.permutation(rows)
    for _ in range(MOST_ROUNDS):
        # A row's own label wins a tie, and other ties go by chance.
        own = csr_array((np.ones(rows, np.float32), labels, np.arange(rows + 1)))
        votes = csr_array(links @ own + own / 2)
        strength = votes.data + rng.random(votes.nnz) / 4
        most = np.maximum.reduceat(strength, votes.indptr[:-1]).repeat(np.diff(votes.indptr))
        wanted = votes.indices[strength == most]
        if np.mean(wanted != labels) <= UNSETTLED:
            return Found(consecutive(wanted), {})
        labels = consecutive(np.where(rng.random(rows) < 0.5, wanted, labels))
    return Found(labels, {})


def _louvain(network: igraph.Graph, seed: int) -> Found:
    """Moves rows between communities, then communities between larger ones, while that pays."""
    optimiser = leidenalg.Optimiser()
    optimiser.set_rng_seed(seed)
    # Its own loop crashes the process when `refine_partition` is switched off.
    communities, labels = leidenalg.ModularityVertexPartition(network), np.arange(network.vcount())
    while optimiser.move_nodes(communities) > 0:
        labels = np.array(communities.membership)[labels]
        communities = communities.aggregate_partition()
    return Found(labels, {})


def _merge_greedily(links: Floats) -> Ints:
    """Joins the two communities that raise modularity most, while any do (Newman, 2004).

    igraph's lists suit sparse graphs: on the published recipe's they take a hundred times as long.
    """
    degrees, labels = links.sum(axis=1), np.arange(len(links))
    # Whole numbers, in proportion to the gains, so that no rounding decides a tie.
    gains = links * degrees.sum() - np.outer(degrees, degrees)
    np.fill_diagonal(gains, -np.inf)
    # No lower than each row's best gain, unless that is with a row whose own bound covers it.
    bounds = gains.max(axis=1)
    while bounds[one := int(bounds.argmax())] > 0:
        other = int(gains[one].argmax())
        if gains[one, other] >= bounds[one]:
            gains[one] += gains[other]
            gains[:, one], gains[:, other] = gains[one], -np.inf
            bounds[other], labels[labels == other] = -np.inf, one
        bounds[one] = gains[one].max()
    return consecutive(labels)


def _found(communities: igraph.VertexClustering) -> Found:
    return Found(np.array(communities.membership), {})
