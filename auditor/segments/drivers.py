"""Which columns carry the groups, and whether they hang on a single one."""

import numpy as np

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.geometry import consecutive, means
from auditor.features import Encoded
from auditor.segments.records import Drivers
from auditor.segments.splitting import BEYOND_DOUBT
from auditor.separation import ROWS_A_COLUMN, least_rows, measure_separation, propose_in, sharpen

#: Rows and splits for the test without the strongest column, which only adds a remark.
RETEST_ROWS = 2000
RETEST_SPLITS = 3
RETEST_LEVEL = 0.2


def find_drivers(
    encoded: Encoded, rows: Floats, labels: Ints, smallest: float, rng: np.random.Generator
) -> Drivers:
    design, variables = encoded.encoder.design, encoded.encoder.variables
    labels = consecutive(labels)
    centred = rows - rows.mean(axis=0)
    between = np.add.reduceat(np.bincount(labels) @ means(centred, labels) ** 2, design.starts)
    shares = between / np.add.reduceat((centred**2).sum(axis=0), design.starts).clip(min=1e-9)
    order = np.argsort(-shares, kind="stable")
    strengths = {
        name: min(1.0, float(shares[at])) for at in order for name in variables[at].columns
    }

    others = design.variable != order[0]
    survives = others.any() and _valley_among(others, encoded, rows, labels, smallest, rng)
    return Drivers(strengths, None if survives else variables[order[0]].name)


def _valley_among(
    columns: Mask,
    encoded: Encoded,
    rows: Floats,
    labels: Ints,
    smallest: float,
    rng: np.random.Generator,
) -> bool:
    """Whether these columns alone show a valley: plainly, or to a full test."""
    design, drawn = encoded.encoder.design.keeping(columns), encoded.independent[:RETEST_ROWS]
    rows = rows[drawn][:, columns]
    if len(rows) >= ROWS_A_COLUMN * rows.shape[1] and (
        cells := sharpen(rows, labels[drawn], design)
    ):
        proposals = propose_in([cells.view], rows, design, least_rows(smallest, len(rows)), rng)
        if proposals and proposals[0].worth >= BEYOND_DOUBT:
            return True
    test, _ = measure_separation(
        encoded.matrix[drawn][:, columns], design, smallest, rng, RETEST_SPLITS
    )
    return test.p_value < RETEST_LEVEL
