"""The tables that the accuracy benchmarks run on, and what those benchmarks share."""

import argparse
import importlib
import multiprocessing
import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from scipy.stats import binomtest

from benchmarks import families

BATTERIES = ("families", "business", "artefacts", "own")
#: Tune on other seeds, so that this one can report.
SEED = 2027


@dataclass(frozen=True)
class Case:
    """Names one generated table, so that a worker can make it."""

    shared: Path
    battery: str
    family: str
    grouped: bool
    index: int
    seed: int

    def make(self):
        """The table and its planted groups, or None."""
        module = battery_module(self.shared, self.battery)
        family = getattr(module, self.family)
        if self.battery == "own":
            table = families.generate(family, self.index, self.seed)
        else:
            *_, (_, table) = importlib.import_module("families").tables(
                [family], self.index + 1, self.seed
            )
        return table, table.pop("truth") if self.grouped else None


def battery_module(shared, battery):
    if battery == "own":
        return families
    if (folder := str(shared / "battery")) not in sys.path:
        sys.path.append(folder)
    return importlib.import_module(battery)


def cases(shared, battery, each, seed):
    module = battery_module(shared, battery)
    return [
        Case(shared, battery, family.__name__, family in module.GROUPED, index, seed)
        for family in module.ONE_POPULATION + module.GROUPED
        for index in range(each)
    ]


def public_tables(shared):
    """The path, the columns to leave out and the expected verdict of each public table."""
    index = pd.read_csv(shared / "data" / "INDEX.tsv", sep="\t").fillna("")
    return [
        (shared / "data" / row.file, [name for name in row.ignore.split(";") if name], row.expected)
        for row in index.itertuples()
    ]


def parser_for(description, each):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("shared", type=Path, help="the folder with battery/, bench/ and data/")
    parser.add_argument("--each", type=int, default=each, help="tables or seeds of each kind")
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--jobs", type=int, default=2)
    return parser


def in_parallel(work, items, jobs):
    """One row for each item, from the dict that `work` gives for it."""
    if jobs == 1:
        return pd.DataFrame(map(work, items))
    with multiprocessing.get_context("spawn").Pool(jobs) as pool:
        return pd.DataFrame(pool.map(work, items, chunksize=1))


def share(flags):
    """A share with its exact 95% interval."""
    count, total = int(flags.sum()), len(flags)
    low, high = binomtest(count, total).proportion_ci()
    return f"{count}/{total} = {count / total:.1%} ({low:.1%} to {high:.1%})"


def mean(values):
    """A mean with its 95% interval."""
    return f"{values.mean():.3f} ± {1.96 * values.sem():.3f}"
