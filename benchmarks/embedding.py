"""How well clusterers recover planted groups from the autoencoder and from linear embeddings."""

import numpy as np
from sklearn.metrics import adjusted_rand_score

from auditor.config.settings import Settings
from auditor.features.encoding import encode
from auditor.structure.clusterers import run_clusterers
from auditor.structure.embedding.linear import linear_view
from auditor.structure.embedding.mixed import embed
from auditor.structure.graph import build_graph
from auditor.structure.projection import principal
from auditor.structure.recipes.default import EMBEDDED_ROWS
from auditor.table import read_table
from benchmarks.tables import cases, in_parallel, mean, parser_for

#: Graph methods cut a large group into pieces in any embedding, so they say little about it.
JUDGES = ("kmeans", "hdbscan")
SMALLEST = Settings().smallest_segment
CURVED = ("moons", "rings")


def recovered(points, truth):
    found = run_clusterers(
        points, build_graph(points), seed=0, smallest_segment=SMALLEST, names=JUDGES
    )
    return np.mean([adjusted_rand_score(truth, partition.labels) for partition in found])


def run(case):
    frame, truth = case.make()
    table = read_table(frame.assign(truth=truth.map("group {}".format)), labels="truth")
    encoded = encode(table)
    design, rows = encoded.encoder.design, encoded.filled(EMBEDDED_ROWS)
    truth = table.sample.truth[encoded.independent[:EMBEDDED_ROWS]]
    mixed = design.numbers < len(design.starts)
    return {
        "kind": "curved" if case.family in CURVED else "with categories" if mixed else "numbers",
        "PCA of the columns": recovered(principal(rows), truth),
        "the linear view": recovered(principal(linear_view(rows, design)), truth),
        "autoencoder": recovered(embed(rows, design, 0), truth),
    }


if __name__ == "__main__":
    options = parser_for(__doc__, each=5).parse_args()
    every = cases(options.shared, "families", options.each, options.seed)
    scores = in_parallel(run, [case for case in every if case.grouped], options.jobs).set_index(
        "kind"
    )
    scores["gain over the view"] = scores["autoencoder"] - scores["the linear view"]
    print(scores.groupby("kind").agg(mean).to_string())
    print(scores.agg(mean).to_string())
