import io
from datetime import date

import numpy as np
import pandas as pd
import pytest

from auditor.errors import InputError
from auditor.rfm import customer_table
from auditor.rfm.orders import Fate, Tally
from benchmarks.rfm import SIMULATED, simulate

ROLES = {"customer": "who", "date": "when", "amount": "price", "quantity": "units"}
LOG = """\
who,when,price,units,invoice
7.0,2024-01-05 09:00,10,2,A1
7.0,2024-01-05 09:01,5,1,A1
7.0,2024-01-20 10:00,30,1,A2
7.0,2024-03-01 23:59,8,1,A3
7.0,2024-03-05 10:00,10,-1,C1
12.0,2024-02-10 12:00,4,3,A4
12.0,2024-02-11 12:00,-2,-1,C2
12.0,,9,1,A5
12.0,2024-02-12 12:00,,1,A6
30.0,2024-02-01 12:00,-6,1,C3
,2024-03-11 08:00,50,1,A7
"""


@pytest.fixture
def log():
    return pd.read_csv(io.StringIO(LOG))


def rfm(result):
    return result.table[["customer_id", "recency", "frequency", "rfm_money"]].to_numpy().tolist()


def test_a_small_log_by_hand(log):
    result = customer_table(log, **ROLES, order="invoice")
    assert result.as_of == date(2024, 3, 11)
    assert rfm(result) == [["7", 10, 3, 53], ["12", 30, 1, 10]]
    assert result.table.loc[0, "mean_order":"rfm_active_months"].to_dict() == {
        "mean_order": 21,
        "rfm_money": 53,
        "rfm_days_since_first": 66,
        "rfm_most_monthly_orders": 2,
        "rfm_fewest_monthly_orders": 1,
        "rfm_largest_order": 30,
        "rfm_smallest_order": 8,
        "rfm_active_months": 2,
    }


def test_every_line_is_counted_once(log):
    assert customer_table(log, **ROLES).lines == {
        Fate.PURCHASE: Tally(5, 75, 2),
        Fate.RETURN: Tally(2, -12, 2),
        Fate.NO_CUSTOMER: Tally(1, 50, 0),
        Fate.NO_DATE: Tally(1, 9, 1),
        Fate.NO_AMOUNT: Tally(1, 0, 1),
        Fate.LATER: Tally(),
        Fate.NO_PURCHASE: Tally(1, -6, 1),
    }


def test_lines_without_an_order_number_are_grouped_by_their_time(log):
    assert rfm(customer_table(log, **ROLES))[0] == ["7", 10, 4, 53]
    log.loc[2:3, "invoice"] = None
    assert rfm(customer_table(log, **ROLES, order="invoice"))[0] == ["7", 10, 3, 53]


@pytest.mark.parametrize("as_of", ["2024-03-01", date(2024, 3, 1), pd.Timestamp("2024-03-01")])
def test_as_of_keeps_its_whole_day_and_nothing_later(log, as_of):
    result = customer_table(log, **ROLES, order="invoice", as_of=as_of)
    assert rfm(result)[0] == ["7", 0, 3, 63]
    assert result.lines[Fate.LATER].lines == 1


def test_a_placeholder_date_is_a_blank(log):
    log.loc[7, "when"] = "9999-12-31 00:00"
    result = customer_table(log, **ROLES)
    assert (result.as_of, result.lines[Fate.NO_DATE].lines) == (date(2024, 3, 11), 1)


@pytest.mark.parametrize("price", [np.inf, -1e300])
def test_an_absurd_amount_is_a_blank(log, price):
    assert rfm(customer_table(log.fillna({"price": price}), **ROLES))[1] == ["12", 30, 1, 10]


def test_keys_stay_as_typed(tmp_path):
    keys = ["007", "07", "12345678901234567890", "12345678901234567891"]
    path = tmp_path / "log.csv"
    path.write_text("who,when,price\n" + "".join(f"{key},2024-01-01,5\n" for key in keys))
    result = customer_table(path, customer="who", date="when", amount="price")
    assert result.table["customer_id"].tolist() == keys


def test_a_european_export_gives_the_same_table(tmp_path):
    log = simulate(0, customers=40)
    path = tmp_path / "log.csv"
    log.to_csv(path, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M", index=False)
    saved, direct = (customer_table(source, **SIMULATED).table for source in (path, log))
    pd.testing.assert_frame_equal(saved, direct)


def test_totals_over_several_files_agree_with_pandas(tmp_path):
    log = simulate(1, customers=200).sample(frac=1, random_state=0)
    log["customer"] = "C" + log["customer"].astype(str)
    for part in range(3):
        log[part::3].to_parquet(tmp_path / f"{part}.parquet", index=False)
    table = customer_table(tmp_path, **SIMULATED).table.set_index("customer_id")

    orders = log.groupby(["customer", "order"]).agg({"amount": "sum", "date": "min"})
    days = (log["date"].max().normalize() - orders["date"].dt.normalize()).dt.days
    monthly = orders.groupby(["customer", orders["date"].dt.month]).size()
    expected = pd.concat(
        [
            days.groupby("customer").agg(recency="min", rfm_days_since_first="max"),
            monthly.groupby("customer").agg(
                frequency="sum",
                rfm_most_monthly_orders="max",
                rfm_fewest_monthly_orders="min",
                rfm_active_months="size",
            ),
            orders["amount"]
            .groupby("customer")
            .agg(
                rfm_money="sum",
                mean_order="mean",
                rfm_largest_order="max",
                rfm_smallest_order="min",
            ),
        ],
        axis=1,
    )
    assert table.index.tolist() == expected.index.tolist()
    np.testing.assert_allclose(table[expected.columns], expected, atol=1e-6)


def test_one_line_makes_one_customer(log):
    assert rfm(customer_table(log[:1], **ROLES, product="invoice")) == [["7", 0, 1, 20]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"customer": "whom"}, "has no column 'whom'. Did you mean 'who'"),
        ({"quantity": "price"}, "--amount and --quantity both name the column 'price'"),
        ({"amount": "invoice"}, "--amount names the column 'invoice', which does not hold numbers"),
        ({"date": "units", "quantity": None}, "'units', which does not hold dates"),
        ({"order": "empty"}, "--order names the column 'empty', which is blank"),
        ({"as_of": "01/02/2024"}, "--as-of takes a date such as 2024-01-31, not '01/02/2024'"),
        ({"as_of": "2020-01-01"}, r"counts as a purchase \(no customer: 1; .*as-of date: 8\)"),
        ({"kinds": {"price": "category"}}, "--kind can make 'price' a number or a date"),
        ({"seperator": ";"}, "unknown option 'seperator'. Did you mean 'separator'"),
    ],
)
def test_bad_input_is_named(log, change, message):
    with pytest.raises(InputError, match=message):
        customer_table(log.assign(empty=np.nan), **ROLES | change)


def test_a_log_without_lines_is_refused(log):
    with pytest.raises(InputError, match="has column names but no lines"):
        customer_table(log[:0], **ROLES)
