"""How often the p-value of a one-population table falls under each level."""

import numpy as np

from auditor.config import Settings
from auditor.features import encode
from auditor.separation import find_valley
from auditor.table import read_table
from benchmarks import families
from benchmarks.tables import in_parallel, parser_for

LEVELS = (0.01, 0.05, 0.1, 0.25, 0.5)
#: Rows, or None for each family's own draw, and the share of blanks.
CONDITIONS = {"as drawn": (None, 0), "30% blanks": (None, 0.3), "200,000 rows": (200_000, 0)}
#: A long table costs ten times as much, so it gets fewer draws.
LONG_SHARE = 0.25


def run(job):
    condition, family, index, seed = job
    rows, blanks = CONDITIONS[condition]
    rng = np.random.default_rng([seed, index])
    frame = families.generate(family, index, seed, rows)
    table = read_table(frame.mask(rng.random(frame.shape) < blanks) if blanks else frame)
    p_value = find_valley(
        table, encode(table), Settings().smallest_segment, seed
    ).separation.p_value
    return {"condition": condition, "family": family.__name__, "p": p_value}


if __name__ == "__main__":
    options = parser_for(__doc__, each=8).parse_args()
    jobs = [
        (condition, family, index, options.seed)
        for condition, (rows, _) in CONDITIONS.items()
        for family in families.ONE_POPULATION
        for index in range(int(np.ceil(options.each * (LONG_SHARE if rows else 1))))
    ]
    for condition, runs in in_parallel(run, jobs, options.jobs).groupby("condition", sort=False):
        under = "  ".join(f"{level}: {(runs.p <= level).mean():.1%}" for level in LEVELS)
        print(f"{condition:14}{len(runs)} tables  {under}", *runs.family[runs.p <= 0.1])
