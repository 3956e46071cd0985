"""How often `strict` passes a table against a baseline: unchanged, less a segment, or merged.

python -m benchmarks.baseline [--each 10] [--seed 0]
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

import auditor

#: Rows, groups, and columns of noise beside the four numbers and one category that carry them.
POPULATIONS = [(300, 2, 0), (600, 3, 2), (1000, 4, 10), (2000, 6, 4)]
CHANGES = ("fresh sample", "segment vanished", "segments merged")


def population(rng, groups):
    """Centres at least six standard deviations apart, shares, and chances of each level."""
    while True:
        centres = rng.normal(0, 4, (groups, 4))
        apart = np.linalg.norm(centres[:, None] - centres, axis=2)
        if apart[np.triu_indices(groups, 1)].min() >= 6:
            return centres, rng.dirichlet([8] * groups), rng.dirichlet([1] * 3, groups)


def draw(rng, rows, noise, centres, shares, chances, change="fresh sample"):
    centres, shares, chances = centres.copy(), shares.copy(), chances.copy()
    if change == "segment vanished":
        shares[shares.argmin()] = 0
    if change == "segments merged":
        centres[:2], chances[:2] = centres[:2].mean(axis=0), chances[:2].mean(axis=0)
    group = rng.choice(len(shares), rows, p=shares / shares.sum())
    values = np.c_[rng.normal(centres[group]), rng.lognormal(size=(rows, noise))]
    level = [rng.choice(["a", "b", "c"], p=row) for row in chances[group]]
    return pd.DataFrame(values).add_prefix("x").assign(level=level)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=10, help="baselines of each size")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    passes = Counter()
    with tempfile.TemporaryDirectory() as folder:
        stored = Path(folder, "baseline.json")
        for rows, groups, noise in POPULATIONS:
            for index in range(options.each):
                rng = np.random.default_rng([options.seed, rows, index])
                shape = (rng, rows, noise, *population(rng, groups))
                auditor.audit(draw(*shape)).write(stored)
                for change in CHANGES:
                    result = auditor.audit(draw(*shape, change), "strict", baseline=stored)
                    passes[change] += result.verdict == "pass"
                    if (result.verdict == "pass") != (change == CHANGES[0]):
                        print(f"wrong: {rows} rows, #{index}, {change}:", *result.reasons)
    for change in CHANGES:
        print(f"{change}: {passes[change]} of {options.each * len(POPULATIONS)} pass")


if __name__ == "__main__":
    main()
