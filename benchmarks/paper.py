"""Sets the paper pack's figures beside the published ones, on the paper's two tables and on noise.

python -m benchmarks.paper FOLDER [--seeds 5]

FOLDER holds marketing_campaign.csv and resellers_paper.csv. The status is 1 if a target is missed.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd

import auditor

#: Modularity, Calinski-Harabasz, Davies-Bouldin and sizes: the paper's Tables 4 to 6.
RETAIL = {
    "louvain_0.75": (0.566, 542.745, 2.080, (929, 746, 565)),
    "greedy_modularity_0.75": (0.463, 773.752, 1.624, (1285, 955)),
    "label_propagation_0.75": (0.409, 781.243, 1.625, (1285, 955)),
    "louvain_0.5": (0.309, 415.123, 2.358, (1185, 1015, 40)),
    "greedy_modularity_0.5": (0.309, 782.355, 1.644, (1200, 1040)),
    "label_propagation_0.5": (None, None, None, (2240,)),
    "louvain_0.25": (0.205, 801.783, 1.626, (1192, 1048)),
    "greedy_modularity_0.25": (0.202, 796.954, 1.640, (1131, 1109)),
    "label_propagation_0.25": (None, None, None, (2240,)),
    "dbscan": (None, 314.034, 2.484, (950, 831, 16)),
    "kmeans": (None, 249.258, 2.873, (1201, 1039)),
}
#: Its Tables 9 and 10. Sizes follow its prose, since Table 11 repeats some of the retail ones.
RESELLERS = {
    "louvain_0.5": (0.279, 44.240, 3.785, (335, 215, 151)),
    "greedy_modularity_0.5": (0.290, 69.146, 3.163, (351, 350)),
    "label_propagation_0.5": (0.290, 69.146, 3.163, (351, 350)),
    "louvain_0.25": (0.086, 68.947, 3.167, (356, 345)),
    "greedy_modularity_0.25": (0.053, 22.983, 5.445, (382, 319)),
    "label_propagation_0.25": (None, None, None, (701,)),
    "dbscan": (None, 59.238, 2.869, (119,)),
    "kmeans": (None, 59.579, 3.167, (382, 319)),
}
INDICES = ("modularity", "calinski_harabasz", "davies_bouldin")
METRICS = ("embedding.dimensions", "graph.modularity", "agreement.raw_nmi", "agreement.raw_fmi")
TOLERANCE = 0.08
NOISE_SHAPE = (700, 6)


def by_name(result):
    return {scored.partition.name: scored for scored in result.comparison.clusterers}


def louvain(result):
    scored = by_name(result).get("louvain_0.75")
    return scored.indices["modularity"] if scored else np.nan


def retail_target(result):
    near = abs(louvain(result) - RETAIL["louvain_0.75"][0]) <= TOLERANCE
    return result.verdict == "pass" and near


def resellers_target(result):
    return result.verdict == "fail" and result.graph.skipped_cutoffs == (0.75,)


def over_seeds(title, sources):
    """Audits each source with its position as the seed, and prints a line for each."""
    results, lines = [], []
    for seed, source in enumerate(sources):
        start = time.process_time()
        results.append(result := auditor.audit(source, "paper", seed=seed))
        lines.append(
            {
                "verdict": result.verdict,
                "connected up to": result.graph.highest_connected_cutoff,
                "louvain_0.75": louvain(result),
                **{name: result.metrics[name] for name in (*METRICS, "segments.count")},
                "CPU s": time.process_time() - start,
            }
        )
    show(f"{title}, by seed", pd.DataFrame(lines))
    return results


def beside_published(result, published):
    ours = by_name(result)
    rows = {}
    for name in filter(ours.__contains__, published):
        figures = [ours[name].indices[index] for index in INDICES]
        figures = [figure if isinstance(figure, float) else None for figure in figures]
        rows[name, "paper"], rows[name, "ours"] = published[name], (*figures, ours[name].sizes)
    show("Seed 0", pd.DataFrame(rows.values(), list(rows), [*INDICES, "sizes"]))
    for index in "nmi", "fmi":
        show(index.upper(), pd.DataFrame(getattr(result.comparison, index), list(ours)))


def show(title, table):
    print(f"\n{title}\n{table.to_string(float_format='{:.3f}'.format, na_rep='-')}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()

    missed = 0
    for name, published, target in (
        ("resellers_paper.csv", RESELLERS, resellers_target),
        ("marketing_campaign.csv", RETAIL, retail_target),
    ):
        results = over_seeds(name, [arguments.folder / name] * arguments.seeds)
        beside_published(results[0], published)
        met = sum(map(target, results))
        print(f"\n{name} meets its target on {met} of {len(results)} seeds.")
        missed += len(results) - met
    draws = np.random.default_rng(0).normal(size=(arguments.seeds, *NOISE_SHAPE))
    over_seeds("Gaussian noise", [pd.DataFrame(draw).add_prefix("x") for draw in draws])
    return int(missed > 0)


if __name__ == "__main__":
    raise SystemExit(main())
