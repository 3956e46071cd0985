"""The graph that links similar rows."""

from auditor.structure.graph.building import Graph, build_graph
from auditor.structure.graph.summary import GraphSummary, summarise

__all__ = ["Graph", "GraphSummary", "build_graph", "summarise"]
