"""Sets AP-GKAs beside k-means, GKA and SOM-GKA on the Online Retail customers' weighted factors.

python -m benchmarks.genetic online_retail.csv.gz [--runs 20] [--k 15]
"""

import argparse

import numpy as np
import pandas as pd

from auditor._utils.geometry import lloyd, nearest, squared_distances
from auditor.indices.validity import Scorer
from auditor.rfm import customer_table
from auditor.structure.clusterers import genetic
from auditor.structure.clusterers.kmeans import scan_k
from benchmarks.rfm import RETAIL

VARIANTS = {"GKA": genetic.GKA, "SOM-GKA": genetic.SOM_GKA, "AP-GKAs": genetic.AP_GKAS}
#: Affinity propagation holds several square matrices, so it reads a sample.
AFFINITY_ROWS = 1000


def compare(points, scorer, k, seed):
    """One run of each method on all customers. k-means starts from random rows, as they do."""
    start = points[np.random.default_rng(seed).choice(len(points), k, replace=False)]
    found = {"k-means": (lloyd(points, start, genetic.GENERATIONS)[0], np.nan)}
    for name, variant in VARIANTS.items():
        result = genetic.evolve(points, scorer.distances, k, np.random.default_rng(seed), variant)
        found[name] = result.centres, np.argmax(result.history)
    for name, (centres, last_gain) in found.items():
        yield {
            "method": name,
            "SSE": squared_distances(centres, points).min(axis=0).sum(),
            "silhouette": scorer.silhouette(nearest(points, centres)),
            "fitness": genetic.fitness(points, scorer.distances, centres[None])[0],
            "last gain": last_gain,
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("retail", help="the path of the UCI Online Retail log, as CSV")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--k", type=int, default=15, help="the paper chose 15")
    arguments = parser.parse_args()

    generator = np.random.default_rng(0)
    points = generator.permutation(customer_table(arguments.retail, **RETAIL).factors.scores)
    scorer = Scorer(points, len(points))
    bound = genetic.count_exemplars(points[:AFFINITY_ROWS], seed=0, iterations=200)
    k = scan_k(points, scorer=Scorer(points), generator=generator).best_k(
        ("elbow", "silhouette"), bound
    )
    print(f"{len(points):,} customers, {points.shape[1]} factors")
    print(f"Affinity propagation bounds k at {bound} (paper: 35); SSE and silhouette choose {k}.")

    runs = pd.DataFrame(
        row for seed in range(arguments.runs) for row in compare(points, scorer, arguments.k, seed)
    )
    summary = runs.groupby("method", sort=False).agg(["mean", "sem"])
    print(summary.to_string(float_format="{:.4g}".format))
    for measure, claim in ("silhouette", 0.094), ("fitness", 0.025):
        means = summary[measure, "mean"]
        gain = means["AP-GKAs"] / means["GKA"] - 1
        print(f"AP-GKAs over GKA in {measure}: {gain:+.1%} (paper: {claim:+.1%})")


if __name__ == "__main__":
    main()
