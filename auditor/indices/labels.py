"""External validation: the segments beside known labels."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from auditor._utils.arrays import Ints
from auditor.indices.validity import ari, contingency, fmi, nmi
from auditor.metrics import Measure, Undefined

EXTERNAL_INDICES = {"labels.ari": ari, "labels.nmi": nmi, "labels.fmi": fmi}


class Standing(StrEnum):
    #: A confirmed valley sets the class apart from its nearest class.
    DISTINCT = "distinct"
    #: No valley shows, although both have the rows for one.
    SLICE = "slice"
    UNTOLD = "too_few_rows"


@dataclass(frozen=True)
class KnownClass:
    name: str
    rows: int
    standing: Standing = Standing.UNTOLD
    #: The nearest class, and the valley along a straight cut towards it; None if untested.
    nearest: str | None = None
    p_value: float | None = None
    depth: float | None = None


@dataclass(frozen=True)
class External:
    measures: Mapping[str, Measure]
    segments: tuple[int, ...]
    levels: tuple[str, ...]
    #: The contingency table: a row for each of `segments`, a column for each of `levels`.
    counts: tuple[tuple[int, ...], ...]
    #: Rows with a blank label, which take no part.
    unlabelled: int
    #: The name of the column of labels.
    column: str
    #: The classes that are common enough to name, each set against its nearest.
    classes: tuple[KnownClass, ...] = ()


def external(segments: Ints, labels: pd.Series) -> External:
    """Validate segments against known labels of the same rows, in the same order."""
    known = labels.notna().to_numpy()
    codes, levels = pd.factorize(labels[known], sort=True)
    found = segments[known]
    measures: dict[str, Measure] = {
        name: index(found, codes)
        if len(levels) > 1
        else Undefined("the labels have fewer than two different values")
        for name, index in EXTERNAL_INDICES.items()
    }
    return External(
        measures,
        segments=tuple(np.unique(found).tolist()),
        levels=tuple(_level_name(level) for level in levels),
        counts=tuple(map(tuple, contingency(found, codes).tolist())) if known.any() else (),
        unlabelled=int((~known).sum()),
        column=str(labels.name),
    )


def _level_name(level: object) -> str:
    # Numbers are held as floats, but a class written 2 should not come back as 2.0.
    return str(level).removesuffix(".0") if isinstance(level, float) else str(level)
