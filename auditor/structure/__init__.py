"""The embedding, the similarity graph, the clusterers and their agreement."""

from auditor.structure.clusterers.records import Partition
from auditor.structure.comparison import Comparison, ScoredPartition
from auditor.structure.finding import find_structure
from auditor.structure.graph import GraphSummary
from auditor.structure.recipes.records import Ingredients

__all__ = [
    "Comparison",
    "GraphSummary",
    "Ingredients",
    "Partition",
    "ScoredPartition",
    "find_structure",
]
