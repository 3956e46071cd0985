"""What a recipe for embedding, linking and clustering gives back."""

from dataclasses import dataclass

from auditor._utils.arrays import Floats, Ints
from auditor.structure.clusterers.records import Partition
from auditor.structure.graph import Graph


@dataclass(frozen=True)
class Clustering:
    #: Positions in the table's sample of the rows that were embedded, linked and clustered.
    rows: Ints
    points: Floats
    graph: Graph
    partitions: tuple[Partition, ...]
    #: Those that the same steps give on one population of the same shape.
    reference: tuple[Partition, ...]
