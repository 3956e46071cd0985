"""Fits k-means only to a table that holds groups."""

from pathlib import Path

import pandas as pd
from sklearn.cluster import KMeans
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from auditor.integrations.sklearn import ClusterabilityGate, NotClusterableError

# The gate goes first, where the columns are still as they were recorded.
model = make_pipeline(ClusterabilityGate(), StandardScaler(), KMeans(3, random_state=0))

for name in ("customers.csv", "noise.csv"):
    table = pd.read_csv(Path(__file__).with_name(name))
    try:
        model.fit(table[["age", "visits_per_month", "basket_value"]])
        print(f"Fitted to {name}.")
    except NotClusterableError as error:
        print(f"Not fitted to {name}:\n{error}")
