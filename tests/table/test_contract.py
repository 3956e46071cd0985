import numpy as np
import pandas as pd
import pandera.pandas as pandera
import pytest

from auditor.errors import InputError
from auditor.table import read_table, starter_schema


def extract(seed, rows=400):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "customer_id": np.arange(rows) + 1000 * seed,
            "spend": rng.lognormal(3, 1, rows).round(2),
            "plan": rng.choice(["basic", "plus"], rows),
            "joined": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(rng.integers(900, size=rows), "D"),
        }
    )


def found(table):
    return {(v.column, v.check.partition("(")[0]): (v.count, v.rows) for v in table.violations}


def test_the_starter_passes_the_next_extract_and_reports_every_fault_of_a_bad_one(tmp_path):
    schema = tmp_path / "schema.yaml"
    schema.write_text(starter_schema(read_table(extract(0))))
    assert not read_table(extract(0), schema=schema).violations
    assert not read_table(extract(1), schema=schema).violations
    bad = extract(2).drop(columns="joined").astype({"spend": object})
    bad.loc[[3, 9], "spend"] = -999
    bad.loc[4, "spend"] = "twelve"
    bad.loc[5, "plan"] = "gold"
    bad.loc[7, "customer_id"] = bad.loc[6, "customer_id"]
    assert found(read_table(bad, schema=schema)) == {
        ("joined", "column is missing"): (1, ()),
        ("spend", "greater_than_or_equal_to"): (2, (4, 10)),
        ("spend", "dtype"): (1, (5,)),
        ("plan", "isin"): (1, (6,)),
        ("customer_id", "unique"): (2, (8,)),
    }


def test_a_model_is_checked_across_batches_and_an_aggregate_is_refused_by_name():
    class Model(pandera.DataFrameModel):
        x: int = pandera.Field(unique=True, ge=0)

    frame = pd.DataFrame({"x": np.arange(140_000.0), "y": np.arange(140_000) % 7})
    frame.loc[139_000, "x"], frame.loc[139_001, "x"] = 5, 2.5
    assert found(read_table(frame, schema=Model)) == {
        ("x", "unique"): (2, (139_001,)),
        ("x", "dtype"): (1, (139_002,)),
    }
    check = pandera.Check(lambda y: y.mean() > 9, name="high_mean")
    schema = pandera.DataFrameSchema({"y": pandera.Column(checks=check)})
    assert found(read_table(frame[:50], schema=schema)) == {("y", "high_mean"): (1, ())}
    with pytest.raises(InputError, match="high_mean"):
        read_table(frame, schema=schema)


def test_a_misspelt_key_is_refused(tmp_path):
    (tmp_path / "s.yaml").write_text("columns:\n  spend:\n    nulable: false\n")
    with pytest.raises(InputError, match="Did you mean 'nullable'"):
        read_table(extract(0), schema=tmp_path / "s.yaml")
