"""Asks for distinct groups in a pandera schema, beside its other checks."""

from pathlib import Path

import pandas as pd
import pandera.pandas as pa

from auditor.integrations.pandera import clusterable

schema = pa.DataFrameSchema({"age": pa.Column(int, pa.Check.ge(18))}, checks=clusterable())

for name in ("customers.csv", "noise.csv"):
    try:
        schema.validate(pd.read_csv(Path(__file__).with_name(name)))
        print(f"{name} is valid.")
    except pa.errors.SchemaError as error:
        print(f"{name} is not valid:\n{error}")
