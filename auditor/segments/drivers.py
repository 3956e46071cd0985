"""Which columns carry the groups, and whether they hang on a single one."""

import numpy as np

from auditor.arrays import Floats, Ints
from auditor.encoding import Encoded
from auditor.geometry import consecutive, means
from auditor.segments.records import Drivers
from auditor.separation import test_separation

#: Rows and splits for the test without the strongest column, which only adds a remark.
RETEST_ROWS = 2000
RETEST_SPLITS = 3
RETEST_LEVEL = 0.2


def find_drivers(
    encoded: Encoded, rows: Floats, labels: Ints, smallest: float, rng: np.random.Generator
) -> Drivers:
    layout, variables = encoded.encoder.layout, encoded.encoder.variables
    labels = consecutive(labels)
    centred = rows - rows.mean(axis=0)
    between = np.add.reduceat(np.bincount(labels) @ means(centred, labels) ** 2, layout.starts)
    shares = between / np.add.reduceat((centred**2).sum(axis=0), layout.starts).clip(min=1e-9)
    order = np.argsort(-shares, kind="stable")
    strengths = {
        name: min(1.0, float(shares[at])) for at in order for name in variables[at].columns
    }

    others = layout.variable != order[0]
    if others.any():
        rest = encoded.matrix[encoded.independent[:RETEST_ROWS]][:, others]
        without, _ = test_separation(rest, layout.keeping(others), smallest, rng, RETEST_SPLITS)
        if without.p_value < RETEST_LEVEL:
            return Drivers(strengths, None)
    return Drivers(strengths, variables[order[0]].name)
