import numpy as np
import pandas as pd
import pandera.pandas as pandera
import pytest
from pandera.errors import SchemaErrors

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


@pytest.mark.parametrize("in_file", [False, True])
def test_integers_are_exact_and_must_fit_their_type(tmp_path, in_file):
    edge = 2**53
    source = pd.DataFrame(
        {
            "long": [edge, edge + 1, 7, 2**63 - 1],
            "longest": np.array([2**64 - 1, 2**63, 1, 1], np.uint64),
            "short": [127, 128, -128, None],
            "count": [0, -1, 3, 4],
        }
    )
    if in_file:
        source.to_csv(source := tmp_path / "table.csv", index=False)
    columns = {
        "long": pandera.Column(int, [pandera.Check.le(edge), pandera.Check.notin([edge + 1])]),
        "longest": pandera.Column("uint64", pandera.Check.lt(2**64 - 1)),
        "short": pandera.Column("Int8", nullable=True),
        "count": pandera.Column("uint8"),
    }
    assert found(read_table(source, schema=pandera.DataFrameSchema(columns))) == {
        ("long", "less_than_or_equal_to"): (2, (2, 4)),
        ("long", "notin"): (1, (2,)),
        ("longest", "less_than"): (1, (1,)),
        ("short", "dtype"): (1, (2,)),
        ("count", "dtype"): (1, (2,)),
    }


def test_row_checks_count_what_pandera_counts():
    frame, check = extract(3), pandera.Check
    frame.loc[::9, "spend"] = np.nan
    columns = {
        "customer_id": pandera.Column(int, check(lambda key: key % 50 > 0, name="odd")),
        "spend": pandera.Column(float, check.in_range(5, 90)),
        "plan": pandera.Column(str, check.str_matches("^b")),
        "joined": pandera.Column(checks=check.lt(pd.Timestamp("2026-01-01"))),
    }
    schema = pandera.DataFrameSchema(columns)
    with pytest.raises(SchemaErrors) as raised:
        schema.validate(frame, lazy=True)
    expected = {
        (column, name.partition("(")[0]): (len(rows), tuple(sorted(rows + 1)[:5]))
        for (column, name), rows in raised.value.failure_cases.groupby(["column", "check"])["index"]
    }
    assert found(read_table(frame, schema=schema)) == expected


def test_whole_number_dates_meet_a_schema_as_either(tmp_path):
    frame = extract(0)
    frame["joined"] = frame["joined"].dt.strftime("%Y%m%d").astype(int)
    (tmp_path / "s.yaml").write_text(starter_schema(read_table(frame)))
    assert not read_table(frame, schema=tmp_path / "s.yaml").violations
    schema = pandera.DataFrameSchema({"joined": pandera.Column(int, pandera.Check.ge(20250101))})
    [violation] = read_table(frame, schema=schema).violations
    assert violation.count == (frame["joined"] < 20250101).sum()
