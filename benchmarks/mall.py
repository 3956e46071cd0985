"""The mall customers' segments on income and spending, against the usual five of k-means."""

import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import auditor
from benchmarks.tables import in_parallel, parser_for, share

COLUMNS = ["Annual Income (k$)", "Spending Score (1-100)"]


def run(job):
    path, seed = job
    result = auditor.audit(path, ignore=["Genre", "Age"], seed=seed)
    usual = KMeans(5, n_init=20, random_state=0).fit_predict(pd.read_csv(path)[COLUMNS])
    return {
        "p": result.metrics["separation.p_value"],
        "segments": result.metrics["segments.count"],
        "agreement": adjusted_rand_score(usual, result.segments),
    }


if __name__ == "__main__":
    options = parser_for(__doc__, each=40).parse_args()
    path = options.shared / "data" / "Mall_Customers.csv"
    jobs = [(path, options.seed + offset) for offset in range(options.each)]
    runs = in_parallel(run, jobs, options.jobs)
    print(runs.agg(["min", "median", "max"]).round(3).to_string())
    print("five segments", share(runs.segments == 5))
