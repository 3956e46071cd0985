"""Groups lines into orders and orders into customers, inside DuckDB, which can spill to disk."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from auditor._utils.arrays import Ints
from auditor.errors import InputError
from auditor.io import connect
from auditor.rfm.log import Log
from auditor.table import date_codes, spell_numbers

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

#: A name that `auditor check` always takes for a key, whatever the values look like.
KEY = "customer_id"


class Fate(StrEnum):
    """What became of a line. Of those that leave it out, the first that applies is counted."""

    PURCHASE = "purchases"
    RETURN = "returns"
    NO_CUSTOMER = "no customer"
    NO_DATE = "no date"
    NO_AMOUNT = "no amount or quantity"
    LATER = "after the as-of date"
    NO_PURCHASE = "returns by customers with no purchase"


_LINES = f"""
    SELECT *,
        CASE
            WHEN customer IS NULL THEN '{Fate.NO_CUSTOMER}'
            WHEN date IS NULL THEN '{Fate.NO_DATE}'
            WHEN is_return IS NULL THEN '{Fate.NO_AMOUNT}'
            WHEN date::DATE > $as_of THEN '{Fate.LATER}'
            WHEN is_return THEN '{Fate.RETURN}'
            ELSE '{Fate.PURCHASE}'
        END AS fate
    FROM log
"""
# Lines without an order number are one order when they share the customer and the time.
_ORDERS = f"""
    CREATE TABLE orders AS
    SELECT customer, fate, min(date)::DATE AS day, sum(lines) AS lines, sum(value) AS value,
        min(spelling) AS spelling
    FROM ({_LINES})
    GROUP BY customer, fate, "order", CASE WHEN "order" IS NULL THEN date END
"""
_RETURNS_ALONE = f"""
    UPDATE orders SET fate = '{Fate.NO_PURCHASE}'
    WHERE fate = '{Fate.RETURN}'
        AND customer NOT IN (SELECT customer FROM orders WHERE fate = '{Fate.PURCHASE}')
"""
# Sums are rounded, since their last digits depend on the order in which threads finish.
_CUSTOMERS = f"""
    CREATE TABLE customers AS
    WITH months AS (
        SELECT customer, count(*) AS orders, min(day) AS first, max(day) AS last,
            sum(value) AS bought, max(value) AS largest, min(value) AS smallest,
            min(spelling) AS spelling
        FROM orders WHERE fate = '{Fate.PURCHASE}'
        GROUP BY customer, date_trunc('month', day)
    ), returns AS (
        SELECT customer, sum(value) AS returned
        FROM orders WHERE fate = '{Fate.RETURN}' GROUP BY customer
    )
    SELECT customer, min(spelling) AS spelling,
        $as_of - max(last) AS recency,
        sum(orders)::BIGINT AS frequency,
        round(sum(bought) + coalesce(any_value(returned), 0), 6) + 0 AS money,
        $as_of - min(first) AS days_since_first,
        max(orders) AS most_monthly_orders,
        min(orders) AS fewest_monthly_orders,
        round(sum(bought) / sum(orders), 6) AS mean_order,
        round(max(largest), 6) AS largest_order,
        round(min(smallest), 6) AS smallest_order,
        count(*) AS active_months
    FROM months LEFT JOIN returns USING (customer)
    GROUP BY customer
"""
_FATES = """
    SELECT fate, sum(lines), round(coalesce(sum(value), 0), 6), count(DISTINCT customer)
    FROM orders GROUP BY fate
"""
_PURCHASES = f"""
    SELECT dense_rank() OVER (ORDER BY customer) - 1 AS customers,
        CASE WHEN product IS NULL THEN -1
            ELSE dense_rank() OVER (ORDER BY product NULLS LAST) - 1 END AS products
    FROM (SELECT DISTINCT customer, product FROM ({_LINES}) WHERE fate = '{Fate.PURCHASE}')
    ORDER BY ALL
"""


@dataclass(frozen=True)
class Tally:
    lines: int = 0
    value: float = 0.0
    customers: int = 0


@dataclass(frozen=True)
class Totals:
    as_of: date
    #: The ten indicators of each customer who made a purchase, indexed by the customer's key.
    indicators: pd.DataFrame
    fates: dict[Fate, Tally]
    #: Each pair of a customer's position and a product that they bought (-1 for a blank one).
    purchases: tuple[Ints, Ints] | None


def total_up(log: Log, as_of: date | None, *, with_products: bool) -> Totals:
    with connect() as connection:
        connection.from_arrow(next(log.batches)).create("log")
        for batch in log.batches:
            connection.from_arrow(batch).insert_into("log")
        _blank_placeholder_dates(connection)
        as_of = as_of or connection.sql("SELECT max(date)::DATE FROM log").fetchall()[0][0]
        when = {"as_of": as_of}
        connection.execute(_ORDERS, when).execute(_RETURNS_ALONE)
        found = {fate: Tally(*counts) for fate, *counts in connection.sql(_FATES).fetchall()}
        if Fate.PURCHASE not in found or as_of is None:
            causes = "; ".join(f"{fate}: {found[fate].lines:,}" for fate in Fate if fate in found)
            raise InputError(f"No line of {log.name} counts as a purchase ({causes}).")
        connection.execute(_CUSTOMERS, when)
        customers = connection.sql("FROM customers ORDER BY customer").to_arrow_table()
        pairs = connection.sql(_PURCHASES, params=when).to_arrow_table() if with_products else None

    keys = customers["customer"]
    keys = spell_numbers(keys.to_numpy()) if pa.types.is_floating(keys.type) else keys
    keys = pc.coalesce(customers["spelling"].cast(pa.string()), keys.cast(pa.string()))
    indicators = customers.drop_columns(["customer", "spelling"]).to_pandas()
    indicators.index = pd.Index(keys.to_pandas(), name=KEY)
    purchases = None if pairs is None else (pairs[0].to_numpy(), pairs[1].to_numpy())
    return Totals(as_of, indicators, {fate: found.get(fate, Tally()) for fate in Fate}, purchases)


def _blank_placeholder_dates(connection: "DuckDBPyConnection") -> None:
    """One 9999-12-31 would be the log's last date, and make every customer look long gone."""
    day = "epoch_us(date::DATE)::DOUBLE"
    days = connection.sql(f"SELECT DISTINCT {day} FROM log WHERE date IS NOT NULL ORDER BY ALL")
    if codes := date_codes(days.to_arrow_table()[0].to_numpy()):
        connection.execute(f"UPDATE log SET date = NULL WHERE list_contains(?, {day})", [codes])
