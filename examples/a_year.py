"""A year of one segmentation: audit, gate and assign each month, and accept a change.

`python -m examples.a_year` writes baseline.json, the file that you would commit.
"""

import calendar
import shutil

import pandas as pd

import auditor
from examples.make_tables import customers


def extract(month):
    """Stands in for each month's export."""
    frame = customers(300, seed=month)
    if month >= 10:
        # In October the shop opens to traders.
        traders = customers(50, seed=month, groups=["families"])
        traders["basket_value"] *= 8
        traders["income"] *= 3
        traders["visits_per_month"] += 20
        frame = pd.concat([frame, traders], ignore_index=True)
    return frame.drop(columns="customer_id")


def gate(frame, month):
    result = auditor.audit(frame, "strict", baseline="baseline.json")
    print(f"{calendar.month_name[month]}: {result.verdict}. {result.reasons[0]}")
    return result


auditor.audit(extract(1)).write("baseline.json")

for month in range(2, 13):
    frame = extract(month)
    if month == 5:
        # May's export comes in cents. The gate stops it, and it is exported again.
        gate(frame.assign(basket_value=frame.basket_value * 100), month)
    result = gate(frame, month)
    if result.verdict != "pass":
        raise SystemExit(str(result))
    if result.baseline.new:
        print(f"  Segment {result.baseline.new[0]} is new, and meant. This is the baseline now.")
        result.write("result.json")
        shutil.copy("result.json", "baseline.json")
    segments = auditor.load("baseline.json").assign(frame)
    print("  rows in each segment:", segments.value_counts().sort_index().to_dict())
