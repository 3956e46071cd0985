"""Small linear algebra that runs thousands of times an audit, without per-call checks."""

import numpy as np
from scipy.cluster.hierarchy import linkage

from auditor._utils.arrays import Floats, Ints, Mask

#: Up to this size a full eigendecomposition is quicker than iterating.
EXACT_EIGEN = 100
#: Distances held at once, which stay in the processor's cache.
BLOCK_CELLS = 2**17
#: Up to this many, repeated minima are several times quicker than a partial sort.
FEW_NEIGHBOURS = 10
#: Ward's tree takes time quadratic in its rows, and few cells need few of them.
SEEDING_ROWS, ROWS_A_SEED = 300, 20
#: From a start as good as Ward's, later steps move few rows.
ROUNDS = 4
MOST_ROUNDS = 50


def squared_distances(points: Floats, others: Floats) -> Floats:
    """A row for each point and a column for each other. Points may be stacked in sets."""
    return _floored(_lifted(points) @ _lifted_against(others))


def _lifted(points: Floats) -> Floats:
    """With two more coordinates, one product gives squared distances, and saves two passes."""
    lifted = np.empty(
        (*points.shape[:-1], points.shape[-1] + 2), np.result_type(points, np.float32)
    )
    lifted[..., :-2], lifted[..., -2] = points, 1
    lifted[..., -1] = np.einsum("...j,...j->...", points, points)
    return lifted


def _lifted_against(others: Floats) -> Floats:
    lifted = np.empty((others.shape[1] + 2, len(others)), np.result_type(others, np.float32))
    np.multiply(others.T, -2, out=lifted[:-2])
    lifted[-2], lifted[-1] = np.einsum("ij,ij->i", others, others), 1
    return lifted


def _floored(squares: Floats) -> Floats:
    return squares.clip(0, np.inf, out=squares)


def nearest(points: Floats, centres: Floats) -> Ints:
    closeness = points @ centres.T
    closeness -= np.einsum("ij,ij->i", centres, centres) / 2
    labels: Ints = closeness.argmax(axis=1)
    return labels


def nearest_neighbours(points: Floats, others: Floats | None, count: int) -> tuple[Ints, Floats]:
    """For each point, its `count` nearest among the others, nearest first: places and squared
    distances. Without others, they are sought among the points, each point itself aside.

    scikit-learn's search is no faster at these sizes, and importing it takes most of a second.
    """
    among = points if others is None else others
    count = min(count, len(among) - (others is None))
    places, squares = np.empty((len(points), count), np.intp), np.empty((len(points), count))
    rows = max(1, BLOCK_CELLS // len(among))
    lifted, against = _lifted(points), _lifted_against(among)
    for start in range(0, len(points), rows):
        block = lifted[start : start + rows] @ against
        if others is None:
            np.fill_diagonal(block[:, start:], np.inf)
        places[start : start + rows], squares[start : start + rows] = smallest(block, count)
    return places, _floored(squares)


def smallest(distances: Floats, count: int) -> tuple[Ints, Floats]:
    """The places and values of each row's `count` smallest distances, rising. It spoils them."""
    rows = np.arange(len(distances))[:, None]
    if count <= FEW_NEIGHBOURS:
        places, values = np.empty((len(rows), count), np.intp), np.empty((len(rows), count))
        for rank in range(count):
            places[:, rank] = nearest = distances.argmin(axis=1)
            values[:, rank] = distances[rows[:, 0], nearest]
            distances[rows[:, 0], nearest] = np.inf
        return places, values
    places = np.argpartition(distances, count - 1, axis=1)[:, :count]
    places = places[rows, distances[rows, places].argsort(axis=1)]
    return places, distances[rows, places]


def consecutive(labels: Ints) -> Ints:
    """The same division, numbered from 0 with no number unused."""
    numbers: Ints = (np.bincount(labels) > 0).cumsum() - 1
    return numbers[labels]


def recentre(points: Floats, labels: Ints, centres: Floats) -> Floats:
    """Moves each centre to the mean of its points; one without any stays."""
    members = np.zeros((len(centres), len(points)), points.dtype)
    members[labels, np.arange(len(points))] = 1
    sizes = members.sum(axis=1, keepdims=True)
    moved: Floats = np.divide(members @ points, sizes, out=centres.copy(), where=sizes > 0)
    return moved


def means(points: Floats, labels: Ints) -> Floats:
    """The centre of each label; the labels are consecutive."""
    return recentre(points, labels, np.zeros((labels.max() + 1, points.shape[1]), points.dtype))


def lloyd(points: Floats, centres: Floats, rounds: int = MOST_ROUNDS) -> tuple[Floats, Ints]:
    """The centres and labels after Lloyd's k-means steps from these centres."""
    # With the rows along the fast axis and no search for labels, a step takes a third of the time.
    padded = np.ones((points.shape[1] + 1, len(points)), points.dtype)
    padded[:-1] = points.T
    planes = np.empty((len(centres), len(padded)), points.dtype)
    for done in range(rounds + 1):
        planes[:, :-1], planes[:, -1] = centres, np.einsum("ij,ij->i", centres, centres) / -2
        closeness = planes @ padded
        members = (closeness == closeness.max(axis=0)).astype(points.dtype)
        if done == rounds:
            break
        sums = members @ padded.T
        moved = np.divide(sums[:, :-1], sums[:, -1:], out=centres.copy(), where=sums[:, -1:] > 0)
        if (moved == centres).all():
            break
        centres = moved
    # A row that ties has counted for both centres, and goes to the later.
    members *= np.arange(len(centres), dtype=points.dtype)[:, None]
    return centres, members.max(axis=0).astype(int)


def settle(points: Floats, labels: Ints, rounds: int = ROUNDS) -> Ints:
    """A division of the first points, improved by k-means and extended to them all."""
    return consecutive(lloyd(points, means(points[: len(labels)], labels), rounds)[1])


def k_means(points: Floats, counts: list[int], rounds: int = ROUNDS) -> list[Ints]:
    """One division for each count, started from Ward's tree on the first rows.

    One tree serves every count, and it finds small groups that random starts miss.
    """
    first = points[: max(min(SEEDING_ROWS, ROWS_A_SEED * max(counts)), 8 * max(counts))]
    starts = _tree_divisions(linkage(first, "ward"), counts)
    return [settle(points, start, rounds) for start in starts]


def _tree_divisions(tree: Floats, counts: list[int]) -> list[Ints]:
    """What scipy's fcluster gives, which spends most of its time checking the tree."""
    leaves = len(tree) + 1
    nodes = np.arange(2 * leaves - 1)
    parent = nodes.copy()
    parent[tree[:, :2].astype(int)] = nodes[leaves:, None]
    divisions = []
    for count in counts:
        top = np.where(parent <= len(nodes) - count, parent, nodes)
        while not np.array_equal(top, higher := top[top]):
            top = higher
        divisions.append(consecutive(top[:leaves]))
    return divisions


def leading(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """The largest eigenvalues of a symmetric matrix with none far below 0, and their vectors."""
    if len(matrix) <= max(EXACT_EIGEN, 2 * count):
        values, vectors = np.linalg.eigh(matrix)
    else:
        start = np.random.default_rng(0).standard_normal((len(matrix), count + 8))
        basis = start.astype(matrix.dtype)
        for _ in range(3):
            basis = np.linalg.qr(matrix @ (matrix @ basis))[0]
        values, turn = np.linalg.eigh(basis.T @ matrix @ basis)
        vectors = basis @ turn
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def covariance(points: Floats) -> Floats:
    centred = points - points.mean(axis=0)
    spread: Floats = centred.T @ centred / len(points)
    return spread


def split_variances(ordered: Floats) -> Floats:
    """For each sorted column, the variance between the two sides of its best split."""
    below = np.arange(1, len(ordered), dtype=np.float32)[:, None]
    sums = (ordered - ordered.mean(axis=0)).cumsum(axis=0)[:-1]
    return np.asarray((sums**2 / (below * (len(ordered) - below))).max(axis=0))


def varying(columns: Floats) -> Mask:
    """The columns that hold two different values, blanks aside."""
    varies: Mask = np.fmin.reduce(columns) < np.fmax.reduce(columns)
    return varies


def standardised(columns: Floats) -> Floats:
    """Varying columns with mean 0 and spread 1. Dividing first keeps huge squares within range."""
    columns = columns / np.nanmax(np.abs(columns), axis=0)
    scaled: Floats = (columns - np.nanmean(columns, axis=0)) / np.nanstd(columns, axis=0)
    return scaled


def smoothed(counts: Floats, width: float) -> Floats:
    """Each row of counts under a normal kernel of this width, with nothing beyond its ends.

    scipy's filter takes five times as long on grids this short.
    """
    reach = min(int(4 * width + 0.5), counts.shape[1] - 1)
    kernel = np.exp(-((np.arange(-reach, reach + 1) / width) ** 2) / 2) / (
        width * np.sqrt(2 * np.pi)
    )
    return np.array([np.convolve(row, kernel)[reach : reach + len(row)] for row in counts])


def dips(density: Floats, light: float) -> Floats:
    """How far a density lies under the lower of the peaks to its left and right, as a share.

    Peaks no higher than about `light` count for little.
    """
    rim = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
    depths: Floats = (rim - density) / (rim + light)
    return depths


def linked_sides(points_or_distances: Floats) -> tuple[Mask, Floats]:
    """Every cut of the single-linkage tree: the leaves on one side, and the gap that it crosses."""
    links = linkage(points_or_distances, "single")
    joins, leaves = links[:, :2].astype(int), len(links) + 1
    members = np.eye(2 * leaves - 1, leaves, dtype=bool)
    for node, (first, second) in enumerate(joins.tolist(), leaves):
        members[node] = members[first] | members[second]
    # The root's two branches are the same cut.
    return members[joins.ravel()[:-1]], links[:, 2].repeat(2)[:-1]
