"""Indices of cluster validity, of agreement and of clustering tendency."""

from auditor.indices.classic import tendency
from auditor.indices.labels import External, KnownClass, Standing, external
from auditor.indices.validity import Scorer, ari, contingency, fmi, indices, jaccard, nmi

__all__ = [
    "External",
    "KnownClass",
    "Scorer",
    "Standing",
    "ari",
    "contingency",
    "external",
    "fmi",
    "indices",
    "jaccard",
    "nmi",
    "tendency",
]
