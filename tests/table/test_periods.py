import numpy as np
import pandas as pd
import pytest

import auditor
from auditor.rfm import customer_table
from auditor.table import read_table

rng = np.random.default_rng(0)
TIMES = pd.Series(pd.Timestamp("2021-01-04") + pd.to_timedelta(rng.integers(10**8, size=600), "s"))


def digits(form):
    return TIMES.dt.strftime(form).astype("int64")


def column_of(values, tmp_path=None):
    source = pd.DataFrame({"x": np.resize(values, 600), "row": range(600)})
    if tmp_path:
        source.to_csv(source := tmp_path / "table.csv", index=False)
    return pd.concat(read_table(source).batches())["x"]


@pytest.mark.parametrize("in_file", [False, True])
@pytest.mark.parametrize(
    ("values", "period"),
    [
        (digits("%Y%m%d%H%M%S"), "s"),
        (digits("%Y%m%d%H%M"), "min"),
        (digits("%Y%m%d%H"), "h"),
        (digits("%Y%m%d"), "D"),
        (digits("%Y%m%d").astype(float), "D"),
        (digits("%Y%m"), "M"),
        (digits("%G%V"), "W"),
        (TIMES.dt.year * 10 + TIMES.dt.quarter, "Q"),
    ],
)
def test_whole_numbers_that_are_dates(values, period, in_file, tmp_path):
    read = column_of(values, tmp_path if in_file else None)
    assert read.tolist() == TIMES.dt.to_period(period).dt.start_time.tolist()


def test_codes_and_a_slip_among_them_are_blanks():
    read = column_of(np.r_[[0] * 100, 99991231, 20240231, digits("%Y%m%d")[102:]])
    assert read[:102].isna().all()
    assert read[102:].tolist() == TIMES[102:].dt.normalize().tolist()


@pytest.mark.parametrize(
    "values",
    [
        rng.normal(200_000, 3_000, 600).round(),
        rng.normal(200_025, 6, 600).round(),
        rng.normal(20_200_000, 9_000, 600).round(),
        rng.normal(20_000, 300, 600).round(),
        [195_000, 200_000, 205_000, 199_900],
        [199_905, 200_010, 205_010],
    ],
)
def test_amounts_near_such_numbers_stay_numbers(values):
    assert column_of(values).tolist() == np.resize(values, 600).tolist()


def test_the_new_year_is_no_gap_between_groups():
    frame = pd.DataFrame({"joined": digits("%Y%m%d"), "spend": rng.normal(size=600)})
    assert auditor.audit(frame).verdict == "fail"


def test_a_log_can_be_dated_so():
    log = pd.DataFrame({"who": ["a", "b"], "when": [20231231, 20240102], "paid": [5, 7]})
    table = customer_table(log, customer="who", date="when", amount="paid").table
    assert table["recency"].tolist() == [2, 0]
