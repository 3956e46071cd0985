"""Writes the example tables: python examples/make_tables.py [FOLDER]. Every row is made up."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

CHANNELS = ["app", "store", "web"]

# For each group: its share of the rows, its typical age, income, visits a month and basket, and
# its chance of each channel.
GROUPS = {
    "families": (0.45, 42, 68_000, 4, 110, [0.15, 0.25, 0.6]),
    "students": (0.35, 23, 19_000, 12, 18, [0.75, 0.1, 0.15]),
    "retirees": (0.20, 69, 34_000, 8, 42, [0.05, 0.85, 0.1]),
}


def customers(rows=600, seed=0, groups=tuple(GROUPS)):
    """Customers who fall into distinct groups."""
    random = np.random.default_rng(seed)
    shares, age, income, visits, basket, channels = map(
        np.array, zip(*(GROUPS[name] for name in groups), strict=True)
    )
    group = random.choice(len(groups), rows, p=shares / shares.sum())
    return _table(
        random,
        age=random.normal(age[group], 3.5).clip(18),
        income=income[group] * random.lognormal(0, 0.13, rows),
        visits=random.poisson(visits[group]),
        basket=basket[group] * random.lognormal(0, 0.17, rows),
        channel=[random.choice(CHANNELS, p=chances) for chances in channels[group]],
    )


def noise(rows=600, seed=0):
    """The same columns, skewed and correlated, from one population."""
    random = np.random.default_rng(seed)
    wealth = random.normal(size=rows)
    return _table(
        random,
        age=18 + random.gamma(5, 5, rows),
        income=40_000 * np.exp(0.3 * wealth + random.normal(0, 0.2, rows)),
        visits=random.poisson(7, rows),
        basket=50 * np.exp(0.3 * wealth + random.normal(0, 0.3, rows)),
        channel=random.choice(CHANNELS, rows),
    )


def _table(random, age, income, visits, basket, channel):
    blank = random.random(len(age)) < 0.02
    return pd.DataFrame(
        {
            "customer_id": [f"C{number:05}" for number in range(1, len(age) + 1)],
            "age": age.round().astype(int),
            "income": pd.Series(income.round(-1), dtype="Int64").mask(blank),
            "visits_per_month": visits,
            "basket_value": basket.round(2),
            "channel": channel,
        }
    )


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    customers().to_csv(folder / "customers.csv", index=False, lineterminator="\n")
    noise().to_csv(folder / "noise.csv", index=False, lineterminator="\n")
