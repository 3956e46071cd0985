"""Tests a table for a valley, and tests again without any column that made an artefact of it."""

from dataclasses import dataclass

import numpy as np

from auditor.features import Features
from auditor.metrics import Measure
from auditor.separation.holdout import measure_separation
from auditor.separation.records import Separation
from auditor.separation.trials import run_trial
from auditor.table import UNCHOSEN, Column, Kind, Table

#: Up to this p-value a cut is examined, since a lenient rule pack might accept it.
WORTH_EXAMINING = 0.3
#: Under this one its depth can be relied on.
SURE = 1e-6
#: After a fail, groups are sought down to this share of the rows, in one trial. They are
#: believed from this normal score and this depth.
TINY_SHARE, TINY_SCORE, TINY_DEPTH = 0.002, 3.0, 0.8
LEVELLED = (Kind.FLAG, Kind.CATEGORY)


@dataclass(frozen=True)
class Valley:
    #: The features that remain once those that carried an artefact are set aside.
    features: Features
    #: The table's columns, each with the reason why it is not among those features, if any.
    columns: tuple[Column, ...]
    separation: Separation
    #: Whether a gap shows only beside groups that are under the smallest segment.
    only_small_groups: bool
    #: The share of the columns that might have told of groups, and were left out.
    unused_share: float

    @property
    def measures(self) -> dict[str, Measure]:
        design = self.features.encoder.design
        alone = len(design.starts) == 1 and self.features.encoder.variables[0].kind in LEVELLED
        return {
            "table.columns_used": sum(column.used for column in self.columns),
            "table.lone_category": int(alone),
            "table.entities": self.separation.rows,
            "quality.derived_columns": len(self.features.derived),
            "quality.unused_share": self.unused_share,
            "separation.p_value": self.separation.p_value,
            "separation.depth": self.separation.depth,
            "separation.rows_needed": self.separation.rows_needed,
            "separation.small_groups": int(self.only_small_groups),
        }


def find_valley(table: Table, features: Features, smallest: float, seed: int) -> Valley:
    rng, design = np.random.default_rng(seed), features.encoder.design
    rows = features.matrix[features.independent]
    separation, best = measure_separation(rng.permutation(rows), design, smallest, rng)
    only_small = False
    if best and separation.p_value <= WORTH_EXAMINING:
        depth = separation.depth if separation.p_value < SURE else 0
        if fewer := features.without_artefact(table, best.side, depth):
            return find_valley(table, fewer, smallest, seed)
    elif smallest > TINY_SHARE and smallest * len(rows) > separation.rows_needed:
        first, second = np.array_split(rng.permutation(rows), 2)
        trial = run_trial(first, second, design, TINY_SHARE, rng)
        only_small = trial.score > TINY_SCORE and trial.depth > TINY_DEPTH and not trial.ridged
    columns = features.columns(table)
    # A column that only says again what another says, or nothing at all, is no loss.
    unread = sum(column.kind is Kind.TEXT and column.reason != UNCHOSEN for column in columns)
    lost = unread + len(features.uninformative)
    used = sum(column.used for column in columns)
    return Valley(features, columns, separation, only_small, lost / (lost + used) if used else 1.0)
