"""False passes, misses and recovered groups on a battery, beside the Python peers."""

import warnings

import numpy as np
import pandas as pd
from diptest import diptest
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, silhouette_score
from threadpoolctl import threadpool_limits

import auditor
from benchmarks.tables import BATTERIES, cases, in_parallel, mean, parser_for, share

PEER_ROWS = 3000
#: The distances and the silhouette take quadratic time.
QUADRATIC_ROWS = 1000


def peers(table, result):
    """Each peer's verdict at its usual threshold, on standardised numbers and one-hot levels."""
    from hopkins_statistic import hopkins

    used = table[[column.name for column in result.columns if column.used]].head(PEER_ROWS)
    numbers = used.select_dtypes("number").astype(float)
    numbers = ((numbers - numbers.mean()) / numbers.std()).fillna(0)
    others = used.drop(columns=numbers.columns).select_dtypes(exclude="datetime").astype(str)
    levels = [pd.get_dummies(others)] if others.shape[1] else []
    points = pd.concat([numbers, *levels], axis=1).to_numpy(float)
    few = points[:QUADRATIC_ROWS]
    divisions = (KMeans(k, random_state=0).fit_predict(few) for k in range(2, 9))
    return {
        "hopkins > 0.7": hopkins(points, rng=0) > 0.7,
        "dip of distances": diptest(pdist(few))[1] < 0.05,
        "dip of first component": diptest(PCA(1).fit_transform(points)[:, 0])[1] < 0.05,
        "silhouette > 0.25": max(silhouette_score(few, labels) for labels in divisions) > 0.25,
        "modularity > 0.3": (result.metrics["graph.modularity"] or 0) > 0.3,
    }


def score(job):
    case, with_peers = job
    table, truth = case.make()
    result = auditor.audit(table)
    row = {
        "family": case.family,
        "grouped": case.grouped,
        "auditor": result.verdict == "pass",
        "modularity and agreement": all(
            outcome.status == "passed"
            for outcome in result.decision.outcomes
            if not outcome.rule.metric.startswith("separation.")
        ),
        "blocking": [outcome.rule.metric for outcome in result.decision.outcomes if outcome.blocks],
    }
    if truth is not None:
        row["ari"] = adjusted_rand_score(truth[truth >= 0], result.segments[truth >= 0])
    if with_peers:
        # The peers warn of their own limits on long and on wide tables.
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            row |= peers(table, result)
    return row


def report(scores):
    grouped, single = scores[scores.grouped], scores[~scores.grouped]
    for method in scores.columns.drop(["family", "grouped", "blocking", "ari"]):
        print(f"{method:26}false passes {share(single[method]):38}misses {share(~grouped[method])}")
    print("adjusted Rand index", mean(grouped.ari))
    by_family = scores.assign(wrong=scores.auditor != scores.grouped).groupby("family")
    by_family = by_family[["wrong", "ari"]].mean()
    print(by_family[(by_family.wrong > 0) | (by_family.ari < 0.9)].round(2).to_string())
    alone = scores[np.array([len(rules) == 1 for rules in scores.blocking])]
    print(
        "Rules that failed a table alone:",
        alone.groupby(["grouped", alone.blocking.str[0]]).size().to_dict(),
    )


if __name__ == "__main__":
    parser = parser_for(__doc__, each=10)
    parser.add_argument("--battery", choices=BATTERIES, default="families")
    parser.add_argument("--peers", action="store_true")
    options = parser.parse_args()
    chosen = cases(options.shared, options.battery, options.each, options.seed)
    report(in_parallel(score, [(case, options.peers) for case in chosen], options.jobs))
