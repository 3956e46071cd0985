"""Numbers, dates and levels as people write them, each against the value that was meant."""

import numpy as np
import pandas as pd
import pytest

from auditor.config.reading import ReadOptions
from auditor.errors import InputError
from auditor.table import read_table

rng = np.random.default_rng(0)
AMOUNTS = rng.integers(2, 9000, 200)
TIMES = pd.Series(pd.Timestamp("2022") + pd.to_timedelta(rng.integers(10**6, size=200), "min"))


def read(cells, name="x", **options):
    frame = pd.DataFrame({name: np.resize(cells, 200), "other": np.arange(200) % 7})
    table = read_table(frame, ReadOptions(**options))
    return table.columns[0].kind, next(table.batches())[name]


@pytest.mark.parametrize(
    "form",
    [
        *("{:,}.00 €", "R$ {:,}", "{}%", "{} km/h", "{} m²", "{}円", "£{}/mo", "{} pts"),
        *("{},-", '="{}"', "'{}", "{}\0 "),
    ],
)
def test_numbers_with_units_and_guards(form):
    assert read([form.format(amount) for amount in AMOUNTS])[1].tolist() == AMOUNTS.tolist()


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("\uff11\uff12\uff0e\uff15", 12.5),
        ("<5", 5),
        ("9000+", 9000),
        ("2.5K", 2500),
        ("1.5M", 1_500_000),
        ("2 million", np.nan),
    ],
)
def test_an_odd_cell_among_numbers(cell, value):
    np.testing.assert_equal(read([cell, *AMOUNTS[1:]])[1].to_numpy(), [value, *AMOUNTS[1:]])


@pytest.mark.parametrize("forms", [("{}.5 kg", "{} g"), ("{}.5m", "{}k"), ("{}.5 lakh", "{}")])
def test_mixed_units_are_refused(forms):
    with pytest.raises(InputError, match=r"'x' mixes the units .* --kind"):
        read([forms[amount % 2].format(amount) for amount in AMOUNTS])


@pytest.mark.parametrize(
    "levels",
    [
        ["3G", "4G", "5G"],
        ["0", "1", "2", "3+"],
        ["1", "2", "2a", "3"],
        ["<50K", "50K", ">50K"],
        [f"{row}{seat}" for row in range(1, 21) for seat in "AB"],
        ["na", "de", "us"],
        ["NA", "DE"] * 30 + ["Germany"],
    ],
)
def test_labels_stay_levels(levels):
    kind, column = read(levels)
    assert (kind, column.tolist()) == ("category", np.resize(levels, 200).tolist())


def test_a_listed_level_is_never_a_blank():
    assert read(["NA", "low"], kinds={"x": ["NA", "low"]})[1].tolist() == ["NA", "low"] * 100


@pytest.mark.parametrize(
    ("form", "period"),
    [
        ("%m/%d/%y %I:%M %p", "min"),
        ("%a %b %d %H:%M:%S %Y", "min"),
        ("%Y%m%dT%H%M%S", "min"),
        ("%Y-%m-%d %H:%M:%S EST", "min"),
        ("%d/%m/%Y", "D"),
        ("%Y-%b-%d", "D"),
        ("%Y年%m月%d日", "D"),
        ("%y%m%d", "D"),
        ("%m/%Y", "M"),
        ("%Y.%m", "M"),
    ],
)
def test_dates(form, period):
    cells = [time.strftime(form) for time in TIMES]
    assert read(cells)[1].tolist() == TIMES.dt.to_period(period).dt.start_time.tolist()


@pytest.mark.parametrize(("epoch", "unit"), [("1899-12-30", "1D"), ("1970", "1s"), ("1970", "1ms")])
def test_counts_since_an_epoch_are_dates_by_name_or_by_kind(epoch, unit):
    counts = (TIMES - pd.Timestamp(epoch)) / pd.Timedelta(unit)
    assert read(counts, "OrderDate")[1].tolist() == TIMES.tolist()
    assert read(counts, kinds={"x": "date"})[1].tolist() == TIMES.tolist()
    assert read(counts, "spend to date")[1].tolist() == counts.tolist()


@pytest.mark.parametrize("name", ["stock", "total_order_number"])
def test_counts_named_like_codes(name):
    assert read(AMOUNTS % 60, name)[0] == "number"


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["59:22", "1:03:40", "47:05"], [3562, 3820, 2825]),
        (["3:45", "12:10", "1:03:40"], [225, 730, 3820]),
        (["1:02.5", "0:58.25", "2:00"], [62.5, 58.25, 120]),
        (["09:30", "17:45:10", "23:00"], [34_200, 63_910, 82_800]),
        (["09:30", "17:45", "23:00"], [34_200, 63_900, 82_800]),
        (["123:00:05", "7:00:00", "0:30:00"], [442_805, 25_200, 1800]),
    ],
)
def test_minutes_beside_hours(cells, seconds):
    assert read(cells)[1][:3].tolist() == seconds


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2022/03/14 3:05:10 PM GMT+1", "2022-03-14 14:05:10"),
        ("2022/03/14 3:05:10 AM GMT-5", "2022-03-14 08:05:10"),
        ("2022-03-14 15:05 UTC+5:30", "2022-03-14 09:35"),
        ("2022-03-14 15:05:10 +0100", "2022-03-14 14:05:10"),
        ("Mon Mar 14 2022 15:05:10 GMT+0100 (Central European Time)", "2022-03-14 14:05:10"),
        *((day, "2022-03-14") for day in ("14. März 2022", "14-Mrz-22", "Montag, 14. März 2022")),
        *((day, "2022-03-14") for day in ("14 de marzo de 2022", "14 marca 2022", "14 maart 2022")),
        *(
            (day, "2022-03-14")
            for day in ("14 марта 2022 г.", "2022. március 14.", "14 março 2022")  # noqa: RUF001
        ),
        ("1er août 2022", "2022-08-01"),
        ("3 FEVRIER 2022", "2022-02-03"),
        ("3 déc. 2022 à 09:30", "2022-12-03 09:30"),
        ("giugno 2022", "2022-06-01"),
    ],
)
def test_zones_and_the_months_of_other_languages(cell, moment):
    kind, column = read([cell, cell.replace("22", "21")])
    assert (kind, column[0]) == ("date", pd.Timestamp(moment))
