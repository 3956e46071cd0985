"""The ways to embed, link and cluster the rows, by the name that a rule pack gives."""

from collections.abc import Callable

from auditor.config import Settings
from auditor.features import Features
from auditor.structure.recipes import default, paper
from auditor.structure.recipes.records import Clustering
from auditor.table import Table

RECIPES: dict[str, Callable[[Table, Features, Settings, int], Clustering]] = {
    "default": default.cluster,
    "paper": paper.cluster,
}
