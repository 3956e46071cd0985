import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.config.reading import ReadOptions
from auditor.errors import InputError
from auditor.table import read_table, table_measures

rng = np.random.default_rng(0)
NOISE = rng.normal(size=1000)


def read(values, name="x", **options):
    return read_table(
        pd.DataFrame({name: np.resize(values, 1000), "noise": NOISE}), ReadOptions(**options)
    )


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("income", rng.choice(90_000, 1000, replace=False), "number"),
        ("x", rng.permutation(1000), "key"),
        ("customerId", rng.integers(150, size=1000), "key"),
        ("x", [f"level {i}" for i in range(120)], "category"),
        ("x", [f"a remark numbered {i}" for i in range(1000)], "text"),
        ("x", ["Yes", "yes ", "YES", "no"], "flag"),
        ("x", ["US", "NA", "DE"], "category"),
        ("x", ["$1,200.50", "?", "($3.00)", "$7"], "number"),
        ("x", ["3 Feb 2024", "March 4, 2021"], "date"),
    ],
)
def test_kinds(name, values, kind):
    assert read(values, name).columns[0].kind == kind


@pytest.mark.parametrize(
    ("values", "blanks"),
    [
        (np.r_[[-999] * 5, NOISE[5:]], 5),
        (np.r_[[-1] * 600, rng.integers(1, 300, 400)], 600),
        (np.r_[[99] * 30, rng.integers(1, 6, 970)], 30),
        (np.r_[[-999] * 40, NOISE[40:]] * 2.54, 40),
        ((np.r_[[-999] * 40, 60 + 15 * NOISE[40:]] - 32) / 1.8, 40),
        (np.r_[[-1] * 600, rng.integers(1, 300, 400)] / 7, 600),
        (np.r_[[9999] * 40, 50 + NOISE[40:]] / 1000, 40),
        (np.r_[[5000] * 40, 50 + NOISE[40:]], 0),
        (np.r_[[0] * 400, 50 + NOISE[400:]], 0),
        (NOISE.clip(-0.7), 0),
        (rng.integers(1, 101, 1000), 0),
        (rng.integers(-5, 6, 1000), 0),
        ([-1, 0, 1], 0),
        ([199, 499, 999], 0),
    ],
)
def test_placeholders_are_blanks_and_real_values_are_not(values, blanks):
    table = read(values)
    assert table.sample["x"].isna().sum() == blanks
    assert table_measures(table)["quality.placeholder_share"] == blanks / 2000


def test_listed_levels_keep_their_order_and_admit_no_others():
    table = read(["high", "low"], kinds={"x": ["low", "high"]})
    assert table.sample["x"].cat.categories.tolist() == ["low", "high"]
    with pytest.raises(InputError, match="outside the levels"):
        read(["high", "low", "mid"], kinds={"x": ["low", "high"]})


def test_the_sample_ignores_row_order_and_draws_copies_apart():
    frame = pd.DataFrame({"a": np.repeat(["p", "q", "r"], [1200, 20_000, 18_800])})
    table = read_table(frame)
    pd.testing.assert_frame_equal(
        table.sample, read_table(frame.sample(frac=1, random_state=1)).sample
    )
    assert 240 < (table.sample["a"] == "p").sum() < 360
    assert table_measures(table)["quality.duplicate_share"] == frame.duplicated().mean()


CELLS = [st.floats(), st.integers(), st.booleans(), st.text(max_size=5), st.datetimes()]
COLUMNS = st.one_of(
    st.lists(st.none() | cell, min_size=6, max_size=6) for cell in [*CELLS, st.one_of(CELLS)]
)


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.lists(COLUMNS, max_size=3))
def test_any_frame_gives_a_table_or_an_input_error(columns):
    frame = pd.DataFrame({i: pd.Series(column, dtype=object) for i, column in enumerate(columns)})
    try:
        table = read_table(frame)
    except InputError as error:
        assert "table" in str(error) or "Column" in str(error)
    else:
        assert sum(map(len, table.batches())) == 6


def test_rfm_columns_are_left_out_unless_their_kind_is_set():
    column = read([0, 1, 2], "rfm_score").columns[0]
    assert (column.used, column.reason) == (False, "derived by auditor rfm")
    assert read([0, 1, 2], "rfm_score", kinds={"rfm_score": "number"}).columns[0].used


def test_infinities_and_the_largest_float_are_counted_blanks():
    table = read(np.r_[np.inf, -np.inf, np.finfo(float).max, NOISE[3:]])
    assert table.columns[0].blanks == 3
    assert [(finding.code, finding.count) for finding in table.findings] == [("infinite", 3)]


def test_long_texts_are_not_held_whole_but_still_differ():
    notes = [f"{'word ' * 2000}{n % 999}" for n in range(1000)]
    table = read_table(pd.DataFrame({"note": notes, "x": [0, 1] * 499 + [1, 0]}))
    assert table.sample["note"].str.len().max() < 300
    assert table_measures(table)["quality.duplicate_share"] == 1 / 1000
