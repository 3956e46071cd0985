"""The ways to embed, link and cluster the rows, by the name that a rule pack gives."""

from collections.abc import Callable

from auditor.structure.recipes import default, paper
from auditor.structure.recipes.records import Clustering, Ingredients

RECIPES: dict[str, Callable[[Ingredients], Clustering]] = {
    "default": default.cluster,
    "paper": paper.cluster,
}
