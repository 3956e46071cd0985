"""The graph that links similar rows."""

from auditor.graph.building import Graph, build_graph
from auditor.graph.summary import GraphSummary, summarise

__all__ = ["Graph", "GraphSummary", "build_graph", "summarise"]
