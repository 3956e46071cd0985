"""Runs the RFM stages in order, from a transaction log to a table of customers."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import pandas as pd

from auditor._utils.arrays import Ints
from auditor.config import READING, ReadOptions, chosen, require_known
from auditor.errors import InputError
from auditor.rfm.factors import Factors, analyse_factors
from auditor.rfm.log import read_log
from auditor.rfm.orders import Fate, Tally, total_up
from auditor.rfm.scores import score_customers
from auditor.table import RFM_PREFIX

#: The other indicators repeat these exactly for everyone who ordered once, and so would make those
#: customers look like a group. Money is about frequency times the mean order, so where orders are
#: of similar value it falls into one band for each frequency.
AUDITED = ["recency", "frequency", "mean_order"]


@dataclass(frozen=True)
class Customers:
    #: One row for each customer who made a purchase. `auditor.audit` takes it as it is.
    table: pd.DataFrame
    as_of: date
    #: Every line of the log, counted once by what became of it.
    lines: Mapping[Fate, Tally]
    #: Rows of the file that are not lines, such as a totals row, by cause.
    set_aside: Mapping[str, int]
    factors: Factors
    #: Whether the log holds its customers' keys as numbers. `table` has them as text either way.
    has_numeric_keys: bool


def customer_table(
    transactions: object,
    *,
    customer: str,
    date: str,
    amount: str,
    quantity: str | None = None,
    order: str | None = None,
    product: str | None = None,
    as_of: "date | str | None" = None,
    **reading: Any,
) -> Customers:
    """Turns a log, given as a path or a frame, into recency, frequency and money by customer.

    The keywords up to `product` name columns. With `quantity`, `amount` is the price of one unit.
    `as_of` is the day that recency counts back from: by default, the log's last. The remaining
    keywords say how a file is read, as in `auditor.audit`.
    """
    for key in reading:
        require_known(key, READING, "option", "customer_table")
    day = None if as_of is None else _day(as_of)
    optional = {"quantity": quantity, "order": order, "product": product}
    roles = {"customer": customer, "date": date, "amount": amount}
    roles |= {role: column for role, column in optional.items() if column is not None}

    log = read_log(transactions, roles, ReadOptions(**chosen(reading, READING)))
    totals = total_up(log, day, with_products=product is not None)
    indicators = totals.indicators
    factors = analyse_factors(indicators)
    derived = [
        indicators.drop(columns=AUDITED),
        score_customers(indicators),
        factors.scores.round(6),
    ]
    parts = [indicators[AUDITED], *(part.add_prefix(RFM_PREFIX) for part in derived)]
    if totals.purchases is not None:
        parts.insert(1, _product_columns(*totals.purchases).set_axis(indicators.index))
    table = pd.concat(parts, axis=1).reset_index()
    return Customers(
        table, totals.as_of, totals.fates, log.set_aside.counts, factors, log.has_numeric_keys
    )


def _day(given: date | str) -> date:
    try:
        return datetime.fromisoformat(str(given)).date()
    except ValueError:
        raise InputError(f"--as-of takes a date such as 2024-01-31, not {given!r}.") from None


def _product_columns(customers: Ints, products: Ints) -> pd.DataFrame:
    from auditor.rfm.products import find_tastes

    tastes = find_tastes(customers, products)
    names = [
        f"{'' if real else RFM_PREFIX}taste_{number}" for number, real in enumerate(tastes.real, 1)
    ]
    return pd.DataFrame(tastes.positions.round(6), columns=names)
