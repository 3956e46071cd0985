"""Every clusterer behind one interface."""

from auditor.structure.clusterers.registry import CLUSTERERS, run_clusterers

__all__ = ["CLUSTERERS", "run_clusterers"]
