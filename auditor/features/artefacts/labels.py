"""Is the gap only in a label? A calendar has gaps wherever nobody recorded, and codes wherever
nobody issued one. Such a gap counts only if another column differs across it."""

from collections.abc import Collection

import numpy as np

from auditor._utils.arrays import Floats, Mask
from auditor.features.artefacts.contrast import TARIFF
from auditor.features.artefacts.evidence import Evidence
from auditor.features.artefacts.valleys import Border
from auditor.features.dependence import Ranked
from auditor.features.entities import RESEMBLANCE
from auditor.table import Kind

#: Kuiper's statistic, beyond chance, from which a column differs materially across a gap. Two
#: normal samples reach it about 0.7 standard deviations apart.
MATERIAL = 0.2
#: With this many pairs of rows, an agreement has a standard error of about 0.1.
ENOUGH_PAIRS = 50


def label_only(evidence: Evidence, at: int, border: Border, gone: Collection[int]) -> str | None:
    """Why the gap of a date or a number says nothing of the rows, if it does not."""
    values, dates = evidence.values[:, at], evidence.of_kind(Kind.DATE)
    advice = f"(--kind {evidence.variables[at].name}=number keeps it)"
    if at in dates:
        reason = "only says when: no other column changes with it"
    elif np.nanmax(np.abs(values - values.round())) == 0:
        if names_things(evidence, at):
            return f"is a code: rows that share it are alike, and the next value's are not {advice}"
        reason = f"may be a code: no independent column differs across its gaps {advice}"
    else:
        fit = evidence.contrast(evidence.columns_of(evidence.of_kind(Kind.KEY)), *border, TARIFF)
        if fit.error > TARIFF.error:
            return None
        reason = f"its gap follows from {evidence.named([fit])}"
    among = evidence.columns_besides([at, *dates, *gone])
    # With no other column to ask, the number is all that the user can have meant.
    if not among.any() and at not in dates:
        return None
    return None if _differs(evidence.columns[np.ix_(border.rows, among)], border.side) else reason


def names_things(evidence: Evidence, at: int) -> bool:
    """Whether other numbers hold still within each value, and jump from one value to the next.

    Rows of one age are no more alike than rows a year apart. Schools of one district are.
    """
    ranked = Ranked.of(evidence.values, evidence.is_number)
    pairs, tied = ranked.neighbours(at)
    if min(tied.sum(), (~tied).sum()) < ENOUGH_PAIRS:
        return False
    others = np.setdiff1d(evidence.fine, at)
    within, across = (ranked.agreement(pairs[rows], others) for rows in (tied, ~tied))
    return bool((within - across > RESEMBLANCE).any())


def _differs(columns: Floats, side: Mask) -> bool:
    """Whether any column differs materially between the sides, by Kuiper's two-sample test."""
    sizes = np.array([side.sum(), (~side).sum()])
    if not columns.size or not sizes.all():
        return False
    order = np.argsort(columns, axis=0)
    excess = np.where(side, 1 / sizes[0], -1 / sizes[1])[order].cumsum(axis=0)[:-1]
    excess *= np.diff(np.take_along_axis(columns, order, axis=0), axis=0) > 0
    statistic = (excess.max(axis=0).clip(min=0) - excess.min(axis=0).clip(max=0)).max()
    # What chance alone gives the best of so many columns.
    chance = np.sqrt((2 + np.log(columns.shape[1]) / 2) * (1 / sizes).sum())
    return bool(statistic - chance > MATERIAL)
