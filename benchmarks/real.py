"""Verdicts and segments on public tables, under changes that should not matter.

The folder has CSV files and an INDEX.tsv with the columns `file`, `classes` (a column of known
classes, which is never an input) and `expected`. docs/accuracy.md lists the tables' sources.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

import auditor
from benchmarks.families import dates
from benchmarks.tables import SEED, in_parallel, mean, share


def survey_waves(rng, numbers):
    wave = rng.integers(2, size=len(numbers))
    return {"interviewed": dates(365 * wave + rng.integers(60, size=len(numbers)))}


def postcodes(rng, numbers):
    towns = rng.choice([1200, 3400, 5100, 8800], len(numbers))
    return {"area": towns + rng.integers(300, size=len(numbers))}


def bonus(rng, numbers):
    sales = numbers.iloc[:, rng.integers(numbers.shape[1])]
    over = sales > sales.quantile(0.7)
    return {"bonus": (500 + 800 * over + rng.normal(0, 40, len(sales))).round(2)}


def old_tiers(rng, numbers):
    scaled = ((numbers - numbers.mean()) / numbers.std()).iloc[:, :3].clip(-3, 3).to_numpy()
    some = scaled[:500]
    tiers = AgglomerativeClustering(3).fit_predict(some)
    centres = np.array([some[tiers == tier].mean(axis=0) for tier in range(3)])
    nearest = np.square(scaled[:, None] - centres).sum(axis=2).argmin(axis=1)
    return {"tier": np.array(["gold", "silver", "bronze"])[nearest]}


def depots(rng, numbers):
    depot = rng.integers(8, size=len(numbers))
    sizes, wages = rng.normal(4000, 900, 8).round(), rng.normal(17, 3, 8).round(2)
    return {"depot": [f"D{n}" for n in depot], "floor": sizes[depot], "wage": wages[depot]}


CLUTTER = (survey_waves, postcodes, bonus, old_tiers, depots)


def read(folder, entry):
    """The table without its known classes, and those, or None."""
    table = pd.read_csv(folder / entry["file"], low_memory=False)
    return table, table.pop(entry["classes"]).astype(str) if entry["classes"] else None


def entries(folder):
    return pd.read_csv(folder / "INDEX.tsv", sep="\t").fillna("").to_dict("records")


def run(job):
    folder, entry, place, seed = job
    table, classes = read(folder, entry)
    rng, plain = np.random.default_rng([seed, place]), auditor.audit(table, seed=seed)
    passed = plain.verdict == "pass"
    row = {"table": entry["file"], "expected": entry["expected"], "passed": passed}
    row["seconds"] = sum(plain.provenance.timings.values())
    if classes is not None:
        row["ami"] = adjusted_mutual_info_score(
            classes, plain.segments if passed else plain.slices()
        )
    if passed:
        other = auditor.audit(table, seed=seed + 1).segments
        drawn = auditor.audit(table.sample(frac=0.9, random_state=seed), seed=seed + 1).segments
        row["stability"] = plain.metrics["segments.stability"]
        row["other seed"] = adjusted_rand_score(plain.segments, other)
        row["other sample"] = adjusted_rand_score(plain.segments[drawn.index], drawn)
    numbers = table.select_dtypes("number").dropna(axis=1)
    numbers = numbers.loc[:, numbers.nunique().between(20, len(table) - 1)]
    if numbers.shape[1] > 1 and not plain.decision.borderline:
        kind = CLUTTER[place % len(CLUTTER)]
        result = auditor.audit(table.assign(**kind(rng, numbers)), seed=seed)
        row["clutter"], row["flipped"] = kind.__name__, (result.verdict == "pass") != passed
        row["with clutter"] = adjusted_rand_score(plain.segments, result.segments)
    return row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    jobs = [(options.folder, e, at, options.seed) for at, e in enumerate(entries(options.folder))]
    runs = in_parallel(run, jobs, options.jobs)
    print(runs.round(2).to_string())
    passing, cluttered = runs[runs.passed], runs.dropna(subset="clutter")
    print("passes", share(runs.passed))
    print("passes on bookkeeping alone", share(runs.passed[runs.expected == "not pass"]))
    for was, flips in cluttered.groupby("passed").flipped:
        print("clutter turns a", "pass" if was else "fail", share(flips.astype(bool)))
    for name in ("with clutter", "other seed", "other sample"):
        print("adjusted Rand index,", name, mean(passing[name].dropna()))
    print("the same where called stable", mean(passing["other sample"][passing.stability > 0.9]))
    print("mutual information with known classes", mean(runs.ami.dropna()))
    print("seconds", runs.seconds.quantile([0, 0.5, 0.9, 1]).round(1).to_dict())
