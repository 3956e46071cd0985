import datetime

import numpy as np
import pandas as pd
import pandera.pandas as pandera
import pyarrow as pa
import pytest
from pandera.config import config_context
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
    bad.to_csv(tmp_path / "bad.csv", index=False)
    assert found(read_table(tmp_path / "bad.csv", schema=schema)) == {
        ("joined", "column is missing"): (1, ()),
        ("spend", "greater_than_or_equal_to"): (2, (4, 10)),
        ("spend", "dtype"): (1, (5,)),
        ("plan", "isin"): (1, (6,)),
        ("customer_id", "unique"): (2, (8,)),
    }


def test_a_model_is_checked_across_batches_and_an_aggregate_is_refused_by_name():
    class Model(pandera.DataFrameModel):
        x: int = pandera.Field(unique=True, ge=0)

    frame = pd.DataFrame({"x": np.arange(140_000), "y": np.arange(140_000) % 7})
    frame.loc[139_000, "x"], frame.loc[139_001, "x"] = 5, -2
    check = pandera.Check(lambda y: y.mean() > 9, name="high_mean")
    schema = pandera.DataFrameSchema({"y": pandera.Column(checks=check)})
    for source in frame, pa.table(frame):
        assert found(read_table(source, schema=Model)) == {
            ("x", "unique"): (2, (139_001,)),
            ("x", "greater_than_or_equal_to"): (1, (139_002,)),
        }
    for source in frame, pa.table(frame[:50]):
        assert found(read_table(source, schema=schema)) == {("y", "high_mean"): (1, ())}
    with pytest.raises(InputError, match="high_mean"):
        read_table(pa.table(frame), schema=schema)


def test_a_misspelt_key_is_refused(tmp_path):
    (tmp_path / "s.yaml").write_text("columns:\n  spend:\n    nulable: false\n")
    with pytest.raises(InputError, match="Did you mean 'nullable'"):
        read_table(extract(0), schema=tmp_path / "s.yaml")


def test_integers_are_exact_and_must_fit_their_type(tmp_path):
    edge = 2**53
    source = pd.DataFrame(
        {
            "long": [edge, edge + 1, 7, 2**63 - 1],
            "longest": np.array([2**64 - 1, 2**63, 1, 1], np.uint64),
            "short": [127, 128, -128, None],
            "count": [0, -1, 3, 4],
        }
    )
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


def in_a_file(tmp_path, cells, column):
    frame = pd.DataFrame({"a": np.resize(np.array(cells, object), 60), "x": np.arange(60) % 7})
    frame.to_csv(tmp_path / "t.csv", index=False)
    return found(read_table(tmp_path / "t.csv", schema=pandera.DataFrameSchema({"a": column})))


@pytest.mark.parametrize(
    ("cells", "column", "expected"),
    [
        ([*range(59), ">100"], pandera.Column(int, pandera.Check.le(100)), {"dtype": (1, (60,))}),
        ([*range(59), "100+"], pandera.Column(float), {"dtype": (1, (60,))}),
        ([*range(59), "#DIV/0!"], pandera.Column(float, nullable=True), {"dtype": (1, (60,))}),
        ([*range(59), "-"], pandera.Column(int), {"not_nullable": (1, (60,))}),
        ([*range(59), ""], pandera.Column(int, default=0), {}),
        (["$1,200", "$3.50", "(2)"], pandera.Column(float, pandera.Check.le(1200)), {}),
        ([f"1.{n}" for n in range(60)], pandera.Column(str, unique=True), {}),
        (["N/A", "Yes", "No"], pandera.Column(str, pandera.Check.isin(["N/A", "Yes", "No"])), {}),
        (
            ["N/A", "Yes", "No"],
            pandera.Column(str, pandera.Check.isin(["Yes", "No"]), nullable=True),
            {},
        ),
        (["1", "2", "3"], pandera.Column(checks=pandera.Check.isin(["1", "2", "3"])), {}),
        (["1", "2", "3"], pandera.Column(checks=pandera.Check.isin([1, 2, 3])), {}),
        (
            ["31/01/2024"],
            pandera.Column(pandera.Date, pandera.Check.ge(datetime.date(2024, 1, 31))),
            {},
        ),
    ],
)
def test_a_text_file_meets_a_type_by_cells_that_read_as_it(tmp_path, cells, column, expected):
    assert in_a_file(tmp_path, cells, column) == {("a", k): v for k, v in expected.items()}


def test_a_workbooks_errors_are_no_blanks_and_rows_keep_their_numbers(tmp_path):
    frame = extract(0).astype({"spend": object})
    frame.iloc[2], frame.loc[5, "spend"] = None, "#N/A"
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    schema = pandera.DataFrameSchema({"spend": pandera.Column(float, nullable=True)})
    assert found(read_table(tmp_path / "t.xlsx", schema=schema)) == {("spend", "dtype"): (1, (6,))}


def test_repeated_names_and_an_index(tmp_path):
    frame = extract(0).set_axis(["a", "b", "a", "c"], axis=1)
    frame.to_csv(tmp_path / "t.csv", index=False)
    for source in frame, tmp_path / "t.csv":
        schema = pandera.DataFrameSchema(unique_column_names=True)
        assert found(read_table(source, schema=schema)) == {(None, "unique_column_names"): (1, ())}
    schema = pandera.DataFrameSchema(index=pandera.Index(int, pandera.Check.lt(399)))
    assert found(read_table(extract(0), schema=schema)) == {("index", "less_than"): (1, (400,))}
    with pytest.raises(InputError, match="`index` needs a pandas frame"):
        read_table(tmp_path / "t.csv", schema=schema)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("drop_invalid_rows: true", "`drop_invalid_rows`"),
        ("columns: {spend: {drop_invalid_rows: true}}", "`drop_invalid_rows`"),
        ("columns: {spend: {ge: 0, checks: {less_than: 9}}}", "both `checks` and `ge`"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(tmp_path, text, message):
    (tmp_path / "s.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_table(extract(0), schema=tmp_path / "s.yaml")


def test_pandera_cannot_be_switched_off_and_warns_of_nothing():
    checks = [pandera.Check.lt(0, raise_warning=True), pandera.Check.gt(1e9, n_failure_cases=1)]
    schema = pandera.DataFrameSchema({"spend": pandera.Column(checks=checks)})
    with config_context(validation_enabled=False):
        table = read_table(extract(0), schema=schema)
    assert found(table) == {("spend", "greater_than"): (400, (1, 2, 3, 4, 5))}


def test_the_starter_is_one_that_pandera_itself_accepts(tmp_path):
    frame = extract(0).assign(
        member=[True, False] * 200, kids=[0, 1, 2, -999] * 100, level=[*"<1"] * 200
    )
    frame.to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "s.yaml").write_text(starter_schema(read_table(tmp_path / "t.csv")))
    schema = pandera.DataFrameSchema.from_yaml(tmp_path / "s.yaml")
    assert schema.columns["customer_id"].unique and schema.columns["spend"].checks
    for loaded in frame, pd.read_csv(tmp_path / "t.csv"):
        assert len(schema.validate(loaded)) == 400


FIRST_STARTER = """\
# A pandera schema, checked on every row. It starts loose: tighten what you know to be true, with
columns:
  customer_id: {dtype: str, nullable: false, unique: true}
  kids: {dtype: float64, nullable: true, greater_than_or_equal_to: 0}
  member: {dtype: str, nullable: true, isin: ['False', 'True']}
strict: false
"""


def test_a_starter_of_the_first_release_still_passes_on_any_source(tmp_path):
    (tmp_path / "s.yaml").write_text(FIRST_STARTER)
    frame = extract(0).assign(member=[True, False] * 200, kids=[0, 1, 2, 3] * 100)
    frame.to_parquet(tmp_path / "t.parquet")
    for source in frame, tmp_path / "t.parquet":
        assert not read_table(source, schema=tmp_path / "s.yaml").violations
    assert read_table(frame.assign(kids=-frame.kids), schema=tmp_path / "s.yaml").violations


def test_a_placeholder_code_does_not_make_stored_integers_floats(tmp_path):
    pd.DataFrame({"age": [*range(20, 60), -999, -999]}).to_parquet(tmp_path / "t.parquet")
    schema = pandera.DataFrameSchema({"age": pandera.Column(int)})
    table = read_table(tmp_path / "t.parquet", schema=schema)
    assert (table.columns[0].blanks, table.violations) == (2, ())
