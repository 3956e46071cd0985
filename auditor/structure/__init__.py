"""The embedding, the similarity graph, the clusterers and their agreement."""

from auditor.structure.clusterers.records import Partition
from auditor.structure.comparison import Comparison, ScoredPartition
from auditor.structure.finding import Structure, find_structure
from auditor.structure.graph import GraphSummary

__all__ = [
    "Comparison",
    "GraphSummary",
    "Partition",
    "ScoredPartition",
    "Structure",
    "find_structure",
]
