"""The embedding, the similarity graph, the clusterers and their agreement."""

from auditor.structure.comparison import Comparison, ScoredPartition
from auditor.structure.finding import Structure, find_structure
from auditor.structure.graph import GraphSummary
from auditor.structure.records import Partition

__all__ = [
    "Comparison",
    "GraphSummary",
    "Partition",
    "ScoredPartition",
    "Structure",
    "find_structure",
]
