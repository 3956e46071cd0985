"""Checks `auditor rfm` for speed and totals on the Online Retail log, and on simulated logs.

python -m benchmarks.rfm [--retail online_retail.csv.gz] [--each 10]
"""

import argparse
import time
from collections import Counter
from functools import partial
from statistics import median

import numpy as np
import pandas as pd

import auditor
from auditor.rfm import customer_table

RETAIL = {
    "customer": "CustomerID",
    "date": "InvoiceDate",
    "amount": "UnitPrice",
    "quantity": "Quantity",
    "order": "InvoiceNo",
}
SIMULATED = {"customer": "customer", "date": "date", "amount": "amount", "order": "order"}
#: Kinds of log that hold one population, as arguments of `simulate`.
ONE_POPULATION = {
    "steady": {},
    "mostly one order": {"orders": 0.6},
    "uneven": {"orders": 2, "unevenness": 1.2},
    "frequent": {"orders": 30},
    "joining and leaving": {"orders": 6, "turnover": True},
    "one price": {"orders": 1.5, "price_spread": 0, "lines": 0},
    "nearly one price": {"orders": 1.5, "price_spread": 0.08, "lines": 0},
    "five products": {"orders": 1, "products": 5, "lines": 0},
    "200 products": {"products": 200},
}
TWO_POPULATIONS = {"trade buyers": {"trade": 0.3}, "two tastes": {"products": 200, "tastes": 2}}


def simulate(
    seed,
    customers=1500,
    orders=4.0,
    unevenness=0.5,
    lines=2.0,
    price_spread=0.7,
    turnover=False,
    products=1,
    tastes=1,
    trade=0.0,
):
    """A year's log. Customers order at log-normal rates; an order has 1 + Poisson `lines`."""
    generator = np.random.default_rng(seed)
    is_trade = generator.random(customers) < trade
    rates = orders * generator.lognormal(0, unevenness, customers) * np.where(is_trade, 5, 1)
    start = generator.uniform(0, 365, customers) * turnover
    stay = np.minimum(generator.exponential(200, customers), 365 - start) if turnover else 365
    stay = np.broadcast_to(stay, customers)
    buyer = np.repeat(np.arange(customers), generator.poisson(rates * stay / 365) + turnover)
    day = start[buyer] + stay[buyer] * generator.random(len(buyer))
    order = np.repeat(np.arange(len(buyer)), 1 + generator.poisson(lines, len(buyer)))
    customer = buyer[order]
    price = 20 * generator.lognormal(0, price_spread, len(order))
    popularity = 1 / np.arange(1, products + 1)
    product = generator.choice(products, len(order), p=popularity / popularity.sum())
    return pd.DataFrame(
        {
            "customer": 10_000 + customer,
            "order": order,
            "date": pd.Timestamp("2024-01-01") + pd.to_timedelta(day[order], "D").floor("min"),
            "amount": (price * np.where(is_trade[customer], 20, 1)).round(2),
            "product": product + products * (customer % tastes),
        }
    )


def verdicts(each):
    for name, options in (ONE_POPULATION | TWO_POPULATIONS).items():
        product = "product" if "products" in options else None
        tables = (
            customer_table(simulate(seed, **options), **SIMULATED, product=product).table
            for seed in range(each)
        )
        counts = Counter(str(auditor.audit(table).verdict) for table in tables)
        print(f"{name:22}passed {counts['pass']} of {each}")


def retail(path, repeats=7):
    work = {
        "pandas.read_csv": partial(pd.read_csv, path),
        "customer_table": partial(customer_table, path, **RETAIL),
        "with products": partial(customer_table, path, **RETAIL, product="StockCode"),
    }
    seconds = {name: [] for name in work}
    for _ in range(repeats):
        for name, run in work.items():
            start = time.perf_counter()
            run()
            seconds[name].append(time.perf_counter() - start)
    for name, times in seconds.items():
        ratio = median(np.divide(times, seconds["pandas.read_csv"]))
        print(f"{name:22}{median(times):.2f} s  {ratio:.2f}x")

    log = pd.read_csv(path, parse_dates=["InvoiceDate"]).eval("value = UnitPrice * Quantity")
    bought = log[log["Quantity"] > 0].groupby("CustomerID")
    last = bought["InvoiceDate"].max().dt.normalize()
    expected = pd.DataFrame(
        {
            "recency": (log["InvoiceDate"].max().normalize() - last).dt.days,
            "frequency": bought["InvoiceNo"].nunique(),
            "rfm_money": log.groupby("CustomerID")["value"].sum(),
        }
    ).dropna()
    table = work["customer_table"]().table
    table.index = table["customer_id"].astype(float)
    print(f"{len(table):,} customers, and {len(expected):,} by pandas. Largest differences:")
    print((table[expected.columns] - expected).abs().max(skipna=False).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--retail", help="the path of the UCI Online Retail log, as CSV")
    parser.add_argument("--each", type=int, default=10, help="simulated logs of each kind")
    arguments = parser.parse_args()
    if arguments.retail:
        retail(arguments.retail)
    if arguments.each:
        verdicts(arguments.each)
