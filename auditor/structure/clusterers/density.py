"""Clusterers that follow dense regions and call the rest noise.

Both read the graph's neighbour search, so their distance is the chord between two rows'
directions, and clusters grow along each row's nearest neighbours and the spanning tree.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import HDBSCAN

from auditor._utils.arrays import Floats, Ints
from auditor._utils.elbow import elbow
from auditor.metrics import Undefined
from auditor.structure.clusterers.task import Found, Task
from auditor.structure.graph import Graph
from auditor.structure.graph.building import NEIGHBOURS

#: Neighbours that make a row a core row. Small tables need fewer, or their groups have no core.
FEWEST_NEIGHBOURS = 3
ROWS_PER_NEIGHBOUR = 40
#: Copies of a row are this far apart, since a sparse matrix reads a distance of 0 as no link.
TOUCHING = 1e-6
#: eps is tried at these multiples of the knee, nearest first so that ties stay close to it.
KNEE_MULTIPLES = (1.0, 1.2, 1.5, 2.0)
#: Below the knee it is tried where these shares of the rows are core rows: in many dimensions
#: the curve is so flat that multiples would step over all of it.
CORE_SHARES = (0.8, 0.65, 0.5, 0.35, 0.2)
#: An eps that calls more than half of the rows noise has found peaks, not groups.
LEAST_CLUSTERED = 0.5
CURVE_POINTS = 100


def dbscan(task: Task) -> Found:
    """eps from the knee of the k-distance curve, refined by silhouette."""
    distances, neighbours = _distances(task.graph), _core_neighbours(task)
    starts = np.repeat(np.arange(task.graph.rows), np.diff(distances.indptr))
    # Chords are at most 2 long, so one sort orders the links by row and then by length.
    order = np.argsort(4 * starts + distances.data)
    starts, ends, lengths = starts[order], distances.indices[order], distances.data[order]
    reach = lengths[distances.indptr[:-1] + neighbours - 1]
    rising = np.sort(reach)
    # The knee that parts clusters from noise is in the upper half; one tight group makes another.
    upper = rising[len(rising) // 2 :]
    knee = float(upper[elbow(upper)])
    radii = np.append(np.multiply(knee, KNEE_MULTIPLES), np.quantile(reach, CORE_SHARES))
    tried = {
        eps: _expand(starts, ends, lengths, reach, eps, _smallest_cluster(task))
        for eps in radii.tolist()
    }
    eps = max(tried, key=lambda eps: _merit(task, tried[eps]))
    shown = np.linspace(0, len(rising) - 1, min(CURVE_POINTS, len(rising))).round().astype(int)
    curve = {"row": tuple((shown + 1).tolist()), "distance": tuple(rising[shown].tolist())}
    parameters = {"eps": eps, "knee": knee, "min_samples": neighbours + 1}
    return Found(tried[eps], parameters, {"k_distance": curve})


def hdbscan(task: Task) -> Found:
    parameters = {
        "min_cluster_size": _smallest_cluster(task),
        "min_samples": _core_neighbours(task),
    }
    model = HDBSCAN(metric="precomputed", copy=False, **parameters)
    return Found(model.fit_predict(_distances(task.graph)), parameters)


def _core_neighbours(task: Task) -> int:
    rows = len(task.points)
    return min(max(FEWEST_NEIGHBOURS, rows // ROWS_PER_NEIGHBOUR), NEIGHBOURS, rows - 1)


def _smallest_cluster(task: Task) -> int:
    return max(task.smallest_rows, _core_neighbours(task) + 1)


def _distances(graph: Graph) -> csr_array:
    chords = np.maximum(2 * np.sqrt(1 - graph.neighbours.similarities), TOUCHING)
    low, high = graph.neighbours.pairs.T.astype(np.int32)
    both_ways = np.concatenate([low, high]), np.concatenate([high, low])
    return csr_array((np.tile(chords, 2), both_ways), shape=(graph.rows, graph.rows))


def _expand(
    starts: Ints, ends: Ints, lengths: Floats, reach: Floats, eps: float, smallest: int
) -> Ints:
    """DBSCAN at one eps, on links that are sorted by their start and then by length.

    Nine values of eps are tried. On 1,000 rows each takes 1 ms here, and 15 in scikit-learn.
    """
    rows, core = len(reach), reach <= eps
    to_core = (lengths <= eps) & core[ends]
    starts, ends = starts[to_core], ends[to_core]
    # A core row joins every core row within eps, and a border row only its nearest.
    kept = core[starts] | (np.diff(starts, prepend=-1) > 0)
    bounds = starts[kept].searchsorted(np.arange(rows + 1))
    joined = csr_array((np.ones(kept.sum()), ends[kept], bounds), shape=(rows, rows))
    _, labels = connected_components(joined, directed=False)
    return np.where(np.bincount(labels)[labels] >= smallest, labels, -1)


def _merit(task: Task, labels: Ints) -> float:
    """The silhouette, shifted to be positive, and discounted for the rows that are noise."""
    clustered = float(np.mean(labels >= 0))
    silhouette = task.scorer.silhouette(labels)
    if isinstance(silhouette, Undefined) or clustered < LEAST_CLUSTERED:
        return 0.0
    # Squared, or cutting a thin shape into round pieces would pay for the rows it loses.
    return clustered**2 * (1 + silhouette)
