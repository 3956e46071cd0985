"""Generated schemas and frames: a contract fails just where pandera itself does."""

import datetime

import numpy as np
import pandas as pd
import pandera.pandas as pandera
import pytest
from pandera.errors import SchemaErrors

from auditor.io import parquet
from auditor.table import read_table

ROWS, CASES = 24, 100
Check = pandera.Check
DAYS = pd.date_range("2024-01-01", periods=ROWS)
#: Values, the types that they meet in a text file too, and checks that suit them.
COLUMNS = [
    (np.arange(ROWS), [int], [Check.ge(0), Check.le(22), Check.in_range(0, 30)]),
    (np.arange(ROWS) % 3, [int], [Check.isin([0, 1, 2]), Check.ne(2)]),
    (np.arange(ROWS) / 4 + 0.1, [float], [Check.gt(0), Check(lambda x: x < 5, element_wise=True)]),
    (np.resize(["a", "bb", "A"], ROWS), [str], [Check.isin(["a", "bb"]), Check.str_length(1, 2)]),
    (np.resize([True, False], ROWS), [bool], [Check.eq(True), Check.isin([True, False])]),
]
#: Those that a text file would not give back as they are.
TYPED_COLUMNS = [
    ([f"1.{n}" for n in range(ROWS)], [str], [Check.str_matches(r"1\.\d+$")]),
    (
        np.resize(["N/A", "Yes", " No"], ROWS),
        [str],
        [Check.isin(["N/A", "Yes", "No"]), Check.ne("")],
    ),
    ([*map(str, range(ROWS - 1)), ">100"], [str, int], [Check.le(100)]),
    (pd.array(np.arange(ROWS), "Int64"), ["Int64"], [Check.lt(99)]),
    (np.arange(ROWS, dtype="float32"), ["float32"], [Check.notin([3.0])]),
    (pd.Categorical(np.resize(["p", "q"], ROWS)), ["category"], [Check.isin(["p", "q"])]),
    (DAYS.as_unit("ns"), ["datetime64[ns]"], [Check.ge(pd.Timestamp("2024-01-02"))]),
    (DAYS.date, [pandera.Date], [Check.ge(datetime.date(2020, 1, 1))]),
]


def generated(seed, *, typed):
    rng = np.random.default_rng(seed)

    def pick(options):
        return options[rng.integers(len(options))]

    def sometimes(chance=0.15):
        return bool(rng.random() < chance)

    cells, columns = {"other": rng.normal(size=ROWS).round(2)}, {}
    for name in ["a", "b"][: rng.integers(1, 3)]:
        values, dtypes, checks = pick(COLUMNS + TYPED_COLUMNS * typed)
        cells[name] = pd.Series(values)
        if sometimes(0.3) and (typed or dtypes[0] in (float, str)):
            cells[name] = cells[name].mask(np.isin(np.arange(ROWS), [5, 20][: rng.integers(1, 3)]))
        regex = sometimes()
        columns[f"{name}$" if regex else name] = pandera.Column(
            pick([int, float, str]) if typed and sometimes() else pick([*dtypes, None]),
            [pick(checks)] * sometimes(0.6),
            nullable=sometimes(0.6),
            unique=sometimes(0.25),
            coerce=typed and sometimes(0.3),
            regex=regex,
            default=values[0] if sometimes() else None,
        )
    if sometimes():
        columns["absent"] = pandera.Column(float, required=sometimes(0.7), nullable=sometimes(0.5))
    schema = pandera.DataFrameSchema(
        dict(reversed(columns.items())) if sometimes() else columns,
        dtype=float if typed and sometimes(0.05) else None,
        strict=pick([True, "filter"]) if sometimes() else False,
        ordered=sometimes(),
        unique=["a", "b"] if sometimes() else None,
        add_missing_columns=sometimes(0.4),
        checks=[Check(lambda row: row["a"] != 1, element_wise=True)] * sometimes(),
    )
    return schema, pd.DataFrame(cells)


def failing(schema, frame):
    """Whether pandera rejects the frame, and its count of failing rows for each column's check."""
    try:
        schema.validate(frame, lazy=True)
    except SchemaErrors as raised:
        cases = raised.failure_cases.dropna(subset=["index", "check_number"])
        return True, cases.query("schema_context == 'Column'").groupby(["column", "check"]).size()
    return False, pd.Series()


@pytest.mark.parametrize("form", ["frame", "parquet in batches", "csv"])
def test_a_schema_gives_the_result_that_pandera_gives(tmp_path, monkeypatch, form):
    monkeypatch.setattr(parquet, "batch_rows", lambda *size: 13)
    rejected = 0
    for seed in range(CASES):
        schema, source = generated(seed, typed=form != "csv")
        frame = source
        if form == "csv":
            frame.to_csv(source := tmp_path / "t.csv", index=False)
        elif form != "frame":
            frame.to_parquet(source := tmp_path / "t.parquet")
            frame = pd.read_parquet(source)
        rejects, counts = failing(schema, frame)
        violations = read_table(source, schema=schema).violations
        assert bool(violations) == rejects, (seed, violations)
        ours = {(found.column, found.check): found.count for found in violations}
        for (column, check), count in counts.items():
            assert ours.get((column, check), count if "$" in column else None) == count, seed
        rejected += rejects
    assert 0.1 < rejected / CASES < 0.9
