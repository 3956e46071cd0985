"""Tables and rules with everything that could break a query or a stored segmenter."""

import datetime

import numpy as np
import pandas as pd
import pyarrow as pa

from auditor.keeping.rules import Condition, Rule, Rules

NAME, LEVEL = 'it\'s "a" `b`.c; --', "O'Neil \"x\" \\' -- 100%"
RULES = Rules(
    (
        Rule(1, (Condition(NAME, "text", "in", (LEVEL, "naïve\\")),)),
        Rule(2, (Condition("order", "digits", "<", ("-1.5",), codes=(-999.0,)),)),
        Rule(3, (Condition("Paid", "folded", "in", ("True",)),)),
        Rule(4, (Condition("plan", "folded", "in", ("Gold",)),)),
        Rule(
            5,
            (
                Condition("order", "number", ">=", ("1e+16",), or_blank=True, codes=(-999.0,)),
                Condition("joined", "date", "<", ("2024-02-01",)),
            ),
        ),
        Rule(0, ()),
    ),
    held_out=0,
    agreeing=0,
)
EARLY, LATE = datetime.date(2024, 1, 31), datetime.date(2024, 2, 1)
CASES = pa.table(
    list(
        zip(
            (1, LEVEL, 0.0, False, "", LATE),
            (1, "naïve\\", None, None, None, None),
            (2, "O'Neil", -2.0, True, "gold", EARLY),
            (3, None, -999.0, True, None, None),
            (4, None, -1.5, False, " GOLD ", None),
            (5, None, None, None, None, EARLY),
            (5, None, -999.0, None, None, EARLY),
            (5, None, 2e16, None, None, EARLY),
            (0, None, None, None, None, LATE),
            (0, None, 1.0, None, None, EARLY),
            (0, None, None, None, None, None),
            strict=True,
        )
    ),
    names=["expected", NAME, "order", "Paid", "plan", "joined"],
)
#: Too many to publish.
TOWNS = [f"Town{letter}{other}" for letter in "abcdefgh" for other in "abcdefghi"]


def shoppers(rows=500, seed=0):
    """Three groups, as a European export writes them: every cell is text."""
    rng = np.random.default_rng(seed)
    group = rng.choice(3, rows, p=[0.5, 0.3, 0.2])
    spend = rng.normal(np.array([1200, 5200, 1200])[group], 250)
    age = rng.normal(np.array([30, 32, 70])[group], 3).round().astype(int)
    days = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(700, size=rows), "D")
    plan = np.where(rng.random(rows) < 0.9, np.array(["basic", LEVEL, "Senior"])[group], "trial")
    frame = pd.DataFrame(
        {
            "customer_id": [f"K{seed}-{row:04}" for row in range(rows)],
            "spend": [f"{value:.2f}".replace(".", ",") for value in spend],
            "age": np.where(rng.random(rows) < 0.03, -999, age).astype(str),
            "joined": days.strftime("%d/%m/%Y"),
            NAME: plan,
            "town": rng.choice(TOWNS, rows),
            "newsletter": np.where(rng.random(rows) < 0.3, "x", None),
            "channels": [";".join(rng.permutation(["mail", "app", "shop"])[:2]) for _ in group],
        }
    )
    frame.loc[[3, 4], NAME] = "Secret tariff"
    frame.loc[rng.random(rows) < 0.05, "spend"] = None
    return frame
