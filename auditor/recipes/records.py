"""What a recipe for embedding, linking and clustering is given, and what it gives back."""

from dataclasses import dataclass

from auditor.arrays import Floats, Ints
from auditor.clusterers.records import Partition
from auditor.encoding import Encoded
from auditor.graph import Graph
from auditor.settings import Settings
from auditor.table.records import Table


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
