from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from auditor.structure.comparison import compare
from auditor.structure.graph import build_graph
from auditor.structure.records import Partition


def test_raw_agreement_counts_each_method_once_and_only_if_it_divides_the_rows():
    points, planted = make_blobs(90, random_state=0)
    partitions = [
        Partition("kmeans", "centroid", planted),
        Partition("dbscan", "density", np.zeros(90, int)),
        Partition("louvain_0.25", "graph", np.arange(90) % 2, {"cutoff": 0.25}),
        Partition("louvain_0.75", "graph", planted, {"cutoff": 0.75}),
    ]
    graph = replace(build_graph(points, cutoff=0.75), asked_cutoffs=(0.25, 0.75))
    measures = compare(points, graph, partitions).measures
    assert [measures["agreement.raw_nmi"], measures["agreement.raw_fmi"]] == pytest.approx([1, 1])
