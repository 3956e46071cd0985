"""The ways to embed, link and cluster the rows, by the name that a rule pack gives."""

from collections.abc import Callable

import pandas as pd

from auditor.config import Settings
from auditor.features import Features
from auditor.structure.recipes import default, paper
from auditor.structure.records import Clustering

RECIPES: dict[str, Callable[[pd.DataFrame, Features, Settings, int], Clustering]] = {
    "default": default.cluster,
    "paper": paper.cluster,
}
