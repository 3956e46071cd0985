"""Which columns carry the groups, and whether they hang on a single one or merely restate it."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from auditor._utils.arrays import Ints, Mask
from auditor._utils.geometry import consecutive, means
from auditor.indices import contingency, jaccard
from auditor.segments.records import Drivers
from auditor.segments.shaping import Shaping
from auditor.segments.splitting import LEAST_SCORE, SEARCHED_ROWS
from auditor.separation import least_rows, measure_separation, propose_between
from auditor.table import Column, Kind, Table

#: Splits and level of the test without the strongest column, which only adds a remark.
RETEST_SPLITS, RETEST_LEVEL = 1, 0.2
#: From this Jaccard similarity to some levels of one column, a segment is those levels.
RESTATED = 0.95
FEW_VALUED = (Kind.CATEGORY, Kind.FLAG, Kind.ORDERED, Kind.NUMBER)


def find_drivers(table: Table, shaping: Shaping, labels: Ints, smallest: float) -> Drivers:
    shares = strengths(shaping, labels)
    variables = shaping.features.encoder.variables
    strongest = next(iter(shares))
    others = np.array([strongest not in each.columns for each in variables])[
        shaping.design.variable
    ]
    survives = others.any() and _valley_among(others, shaping, labels[shaping.places], smallest)
    restated = _restated(table.sample, table.columns, labels, table.labels)
    return Drivers(shares, None if survives else strongest, restated)


def strengths(shaping: Shaping, labels: Ints) -> dict[str, float]:
    """The share of each used column's variation that lies between the labels, highest first."""
    starts, variables = shaping.design.starts, shaping.features.encoder.variables
    labels = consecutive(labels[shaping.places])
    centred = shaping.filled - shaping.filled.mean(axis=0)
    between = np.add.reduceat(np.bincount(labels) @ means(centred, labels) ** 2, starts)
    shares = between / np.add.reduceat((centred**2).sum(axis=0), starts).clip(min=1e-9)
    found: dict[str, float] = {}
    for at in np.argsort(-shares, kind="stable"):
        for name in variables[at].columns:
            found.setdefault(name, min(1.0, float(shares[at])))
    return found


def _valley_among(columns: Mask, shaping: Shaping, labels: Ints, smallest: float) -> bool:
    """Whether these columns alone show a valley: plainly, or to the separation test."""
    design, rng = shaping.design.keeping(columns), np.random.default_rng(0)
    rows = shaping.filled[:SEARCHED_ROWS, columns]
    least = least_rows(smallest, len(rows))
    found = propose_between([labels[: len(rows)]], rows, design, least, rng)
    if found and found[0].penalised_score >= 1.5 * LEAST_SCORE * (1 + rows.shape[1] / len(rows)):
        return True
    unfilled = shaping.features.matrix[shaping.places[: 2 * SEARCHED_ROWS]][:, columns]
    test, _ = measure_separation(unfilled, design, smallest, rng, RETEST_SPLITS)
    return test.p_value < RETEST_LEVEL


def _restated(
    sample: pd.DataFrame, columns: Iterable[Column], labels: Ints, known: str | None
) -> str | None:
    """The column with the fewest values that gives the segments away. Known labels are meant to."""
    found = {}
    for column in columns:
        if column.described and column.name != known and column.kind in FEW_VALUED:
            codes, values = pd.factorize(sample[column.name])
            if 1 < len(values) <= 3 * (labels.max() + 1):
                shared = contingency(codes, labels)
                if (
                    jaccard(shared.T @ np.eye(shared.shape[1])[shared.argmax(axis=1)]).min()
                    > RESTATED
                ):
                    found[column.name] = len(values)
    return min(found, key=found.__getitem__, default=None)
