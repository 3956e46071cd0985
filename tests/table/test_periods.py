import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest

import auditor
from auditor.config.reading import ReadOptions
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
        (digits("%d%m%Y"), "D"),
        (digits("%m%d%Y"), "D"),
        (TIMES.dt.strftime("%d%m%Y"), "D"),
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
        rng.normal(1_012_000, 25, 600).round(),
        [1_052_000, 2_102_000, 3_012_000],
        rng.integers(2, 40, 600) * 50,  # round prices
        rng.integers(1, 20, 600) * 100 + rng.choice([0, 29, 49, 50], 600),
        rng.integers(1, 9, 600) * 100 + rng.integers(1, 51, 600),  # rooms
        rng.integers(20, 24, 600) * 100 + rng.integers(1, 53, 600),  # weeks
        rng.choice([*range(1900, 1960), *range(2000, 2025)], 600),
        rng.integers(0, 60, 600),
        np.r_[rng.integers(0, 60, 595), 105, 218, 333, 458, 1210],
        (rng.integers(1, 4, 600) * 100 + rng.normal(30, 9, 600).clip(0, 59)).round(),
        digits("%m%d"),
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


@pytest.mark.parametrize("in_file", [False, True])
@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.parametrize(
    ("form", "step"), [("%H%M", "min"), ("%H%M", "15min"), ("%H%M%S", "s"), ("%H%M%S", "min")]
)
def test_whole_numbers_that_are_times(form, step, padded, in_file, tmp_path):
    times = TIMES.dt.floor(step)
    written = times.dt.strftime(form).astype(str if padded else int)
    read = column_of(written, tmp_path if in_file else None)
    assert read.tolist() == (times - times.dt.normalize()).dt.total_seconds().tolist()


def test_codes_among_times_are_blanks_and_a_kind_keeps_the_numbers():
    values = np.r_[[9999] * 50, -1, digits("%H%M")[51:]]
    assert column_of(values).isna().tolist() == [True] * 51 + [False] * 549
    table = read_table(pd.DataFrame({"x": digits("%H%M")}), ReadOptions(kinds={"x": "number"}))
    assert next(table.batches())["x"].tolist() == digits("%H%M").tolist()


def test_digits_that_leave_the_order_in_doubt_ask_for_it():
    frame = pd.DataFrame({"month": digits("01%m%Y")})
    with pytest.raises(auditor.InputError, match="01022024, where the day or the month"):
        read_table(frame)
    settled = frame.assign(day=digits("%d%m%Y"))
    for table in read_table(frame, ReadOptions(date_order="dmy")), read_table(settled):
        assert next(table.batches())["month"].dt.month.tolist() == TIMES.dt.month.tolist()


def test_digits_give_the_table_of_their_clean_twin_and_meet_a_contract_as_numbers():
    times = TIMES.dt.normalize() + pd.to_timedelta(rng.integers(480, 720, 600), "min")
    clean = pd.DataFrame({"day": times.dt.strftime("%d/%m/%Y"), "at": times.dt.strftime("%H:%M")})
    bare = clean.replace("[/:]", "", regex=True).astype(int)
    schema = pa.DataFrameSchema({"at": pa.Column(int, pa.Check.in_range(800, 1159))})
    table = read_table(bare, schema=schema)
    pd.testing.assert_frame_equal(table.sample, read_table(clean).sample)
    assert not table.violations
    assert auditor.audit(bare).verdict == "fail"
