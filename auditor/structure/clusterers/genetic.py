"""Genetic k-means. AP-GKAs, plain GKA and SOM-GKA are settings of one loop."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import affinity_propagation
from sklearn.exceptions import ConvergenceWarning

from auditor._utils.arrays import Floats
from auditor._utils.geometry import nearest, recentre, squared_distances
from auditor.structure.clusterers.som import train_map

POPULATION = 20
GENERATIONS = 100
DAMPING = 0.5


@dataclass(frozen=True)
class Variant:
    #: The chance that a gene mutates: in an individual of at most mean fitness, and in the fittest.
    mutation: tuple[float, float]
    #: Whether a self-organising map supplies one of the first individuals.
    from_map: bool = False


AP_GKAS = Variant(mutation=(0.01, 0.001))
GKA = Variant(mutation=(0.01, 0.01))
SOM_GKA = Variant(mutation=(0.01, 0.01), from_map=True)


@dataclass(frozen=True)
class Evolution:
    centres: Floats
    #: The best fitness at the start and after each generation.
    history: tuple[float, ...]


def count_exemplars(points: Floats, seed: int, iterations: int = 60) -> int:
    """The clusters that affinity propagation finds at the median preference. Quadratic in rows."""
    distinct = np.unique(points, axis=0)
    if len(distinct) < 3:
        return len(distinct)
    similarities = -cdist(distinct, distinct, "sqeuclidean")
    with warnings.catch_warnings():
        # A count that still wavers serves as a bound, and so does that of equidistant rows.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "All samples have mutually equal similarities")
        exemplars, _ = affinity_propagation(
            similarities, damping=DAMPING, max_iter=iterations, random_state=seed % 2**32
        )
    return len(exemplars)


def fitness(points: Floats, distances: Floats, population: Floats) -> Floats:
    """Between / (1 + SSE) for each set of centres; 0 for a set that leaves a cluster empty.

    Between is the average linkage of two clusters, averaged over the pairs of clusters.
    """
    k = population.shape[1]
    squares = squared_distances(population, points)
    members = (squares.argmin(axis=1)[:, None] == np.arange(k)[:, None]).astype(distances.dtype)
    sizes = members.sum(axis=2, keepdims=True)
    shares = members / np.maximum(sizes, 1)
    reach = (shares.reshape(-1, len(points)) @ distances).reshape(shares.shape)
    others = shares.sum(axis=1, keepdims=True) - shares
    between = np.einsum("pkn,pkn->p", reach, others) / max(k * (k - 1), 1)
    return np.where(sizes.all(axis=(1, 2)), between / (1 + squares.min(axis=1).sum(axis=1)), 0)


def mutation_rates(scores: Floats, variant: Variant) -> Floats:
    """Falls from the first rate at mean fitness to the second at the best.

    The paper's equation 5 runs the other way, against its own prose, which this follows.
    """
    return np.interp(scores, [scores.mean(), scores.max()], variant.mutation)


def evolve(
    points: Floats,
    distances: Floats,
    k: int,
    generator: np.random.Generator,
    variant: Variant = AP_GKAS,
    patience: int = GENERATIONS,
) -> Evolution:
    """Breed sets of k centres until `patience` generations in a row bring no fitter one."""
    population = points[[generator.choice(len(points), k, False) for _ in range(POPULATION)]]
    if variant.from_map:
        population[0] = train_map(points, k, generator)
    scores = fitness(points, distances, population)
    low, span = points.min(axis=0), np.ptp(points, axis=0)
    history = [float(scores.max())]
    while len(history) <= GENERATIONS and history[-1:] != history[-1 - patience : -patience]:
        wheel = scores.cumsum()
        parents = wheel.searchsorted(wheel[-1] * generator.random(POPULATION))
        parents[0] = scores.argmax()
        mutated = (
            generator.random(population.shape)
            < mutation_rates(scores, variant)[parents, None, None]
        )
        mutated[0] = False  # The elite passes unchanged.
        fresh = low + span * generator.random(population.shape)
        population, scores = np.where(mutated, fresh, population[parents]), scores[parents]
        if (changed := mutated.any(axis=(1, 2))).any():
            scores[changed] = fitness(points, distances, population[changed])
        best, worst = population[scores.argmax()], 1 + scores[1:].argmin()
        population[worst] = recentre(points, nearest(points, best), best)
        scores[worst] = fitness(points, distances, population[worst, None])[0]
        history.append(float(scores.max()))
    return Evolution(population[scores.argmax()], tuple(history))
