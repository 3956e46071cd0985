"""What every clusterer hands on, and every recipe for embedding, linking and clustering."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from auditor._utils.arrays import Floats, Ints
from auditor.structure.graph import Graph

Family = Literal["graph", "centroid", "density"]


@dataclass(frozen=True)
class Partition:
    name: str
    family: Family
    #: Consecutive from 0, with -1 for rows that the method calls noise.
    labels: Ints
    #: What the method chose or counted, such as k or eps.
    parameters: Mapping[str, float] = field(default_factory=dict)
    #: The curves behind those choices, as equally long columns by name.
    curves: Mapping[str, Mapping[str, tuple[float | None, ...]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Clustering:
    #: Positions in the table's sample of the rows that were embedded, linked and clustered.
    rows: Ints
    points: Floats
    graph: Graph
    partitions: tuple[Partition, ...]
    #: Those that the same steps give on one population of the same shape.
    reference: tuple[Partition, ...]
