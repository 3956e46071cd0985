"""What a clusterer is given and what it gives back."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor.indices import Scorer
from auditor.structure.clusterers.kmeans import Scan, scan_k
from auditor.structure.graph import Graph

#: Rows whose silhouette decides between candidates: its standard error is then about 0.01.
SILHOUETTE_ROWS = 500


class Found(NamedTuple):
    #: Any numbers from 0, with -1 for noise.
    labels: Ints
    parameters: Mapping[str, float]
    curves: Mapping[str, Mapping[str, tuple[float | None, ...]]] = {}


@dataclass(frozen=True)
class Task:
    """The rows to cluster, and work that several clusterers need, done once."""

    points: Floats
    graph: Graph
    seed: int
    smallest_segment: float

    @property
    def smallest_rows(self) -> int:
        return math.ceil(self.smallest_segment * len(self.points))

    def generator(self) -> np.random.Generator:
        """A fresh stream, so that no clusterer's result depends on which others ran."""
        return np.random.default_rng(self.seed)

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.points, SILHOUETTE_ROWS)

    @cached_property
    def scan(self) -> Scan:
        return scan_k(self.points, self.scorer, self.generator())
