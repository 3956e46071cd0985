"""What a recipe for embedding, linking and clustering is given, and what it gives back."""

from dataclasses import dataclass

from auditor._utils.arrays import Floats, Ints
from auditor.config import Settings
from auditor.features import Encoded
from auditor.structure.clusterers.records import Partition
from auditor.structure.graph import Graph
from auditor.table import Table


@dataclass(frozen=True)
class Ingredients:
    table: Table
    encoded: Encoded
    #: The encoded sample with its blanks filled.
    filled: Floats
    #: The linear view of the encoded columns that shows the most structure.
    axes: Floats
    settings: Settings
    seed: int


@dataclass(frozen=True)
class Clustering:
    #: Positions in the table's sample of the rows that were embedded, linked and clustered.
    rows: Ints
    points: Floats
    graph: Graph
    partitions: tuple[Partition, ...]
