"""Whether the verdict survives changes that leave a table's meaning alone."""

import numpy as np
import pandas as pd

import auditor
from benchmarks.tables import BATTERIES, cases, in_parallel, parser_for, share


def shuffled_rows(table, rng):
    return table.iloc[rng.permutation(len(table))]


def reordered_columns(table, rng):
    return table.iloc[:, rng.permutation(table.shape[1])]


def renamed_columns(table, rng):
    return table.set_axis([f"field{at}" for at in rng.permutation(table.shape[1])], axis=1)


def renamed_levels(table, rng):
    def renamed(column):
        levels = column.dropna().unique()
        return column.map(
            dict(zip(levels, map("name{}".format, rng.permutation(len(levels))), strict=True))
        )

    return table.apply(
        lambda column: renamed(column) if pd.api.types.is_string_dtype(column) else column
    )


def other_units(table, rng):
    """Only measurements have units, and whole numbers may be keys or codes."""
    measured = table.select_dtypes(float)
    return table.assign(**(measured * rng.choice([0.001, 2.54, 1000], measured.shape[1])))


CHANGES = (shuffled_rows, reordered_columns, renamed_columns, renamed_levels, other_units)


def run(case):
    table = case.make()[0].head(10_000)
    rng = np.random.default_rng(case.seed)
    before = auditor.audit(table)
    after = {change.__name__: auditor.audit(change(table, rng)) for change in CHANGES}
    row = {name: result.verdict == before.verdict for name, result in after.items()}
    return {
        "family": case.family,
        **row,
        "metrics after shuffling": after["shuffled_rows"].metrics == before.metrics,
    }


if __name__ == "__main__":
    parser = parser_for(__doc__, each=1)
    parser.add_argument("--battery", choices=BATTERIES, default="families")
    options = parser.parse_args()
    chosen = cases(options.shared, options.battery, options.each, options.seed)
    same = in_parallel(run, chosen, options.jobs).set_index("family")
    for change, flags in same.items():
        print(f"{change:26}{share(flags)}", *flags.index[~flags])
