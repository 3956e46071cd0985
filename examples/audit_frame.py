"""Audits a DataFrame and describes its segments."""

from pathlib import Path

import pandas as pd

import auditor

customers = pd.read_csv(Path(__file__).with_name("customers.csv"))
result = auditor.audit(customers)

print(result)
if result.verdict == "pass":
    print(customers.groupby(result.segments)[["age", "income", "basket_value"]].median())
