"""Says which classes of `--labels` are distinct, and which are slices of one population."""

from dataclasses import replace

import numpy as np
import pandas as pd

from auditor._utils.arrays import Ints
from auditor.indices import External, KnownClass, Standing, external
from auditor.metrics import Measure, Undefined
from auditor.segments.profiles import FEWEST_ROWS
from auditor.segments.shaping import Shaping
from auditor.separation import class_gaps

#: Stricter than the table's own test, since every class is another chance of a false valley.
LEVEL = 0.01
#: As in the default rules.
LEAST_DEPTH = 0.2
#: With fewer independent rows in a class, even an empty gap beside it often goes unconfirmed.
ROWS_TO_TELL = 20
#: Labels with more values than this are measurements or keys, and no segmentation.
MOST_CLASSES = 100
#: The segments keep two classes apart if no more than this share of either mixes with the other.
MIXED = 0.05


def validate(segments: Ints, labels: pd.Series, shaping: Shaping) -> External:
    """The segments against the labels, and each class against its nearest neighbour."""
    found = external(segments, labels)
    codes = pd.factorize(labels, sort=True)[0][shaping.places]
    common = np.flatnonzero(np.sum(found.counts, axis=0) >= FEWEST_ROWS)
    sizes = np.bincount(codes[codes >= 0], minlength=len(found.levels))
    tested = common[sizes[common] >= FEWEST_ROWS]
    share: Measure
    if len(tested) < 2:
        share = Undefined(f"fewer than two classes have {FEWEST_ROWS} independent rows")
    elif len(common) > MOST_CLASSES:
        share = Undefined(f"the labels have more than {MOST_CLASSES} classes")
    elif not shaping.filled.any():
        share = Undefined("no column is left to tell the classes apart")
    else:
        counts, rng = np.array(found.counts), np.random.default_rng(0)
        places = np.where(np.isin(codes, tested), tested.searchsorted(codes), -1)
        gaps = class_gaps(shaping.filled, places, shaping.design, rng)
        classes = {
            code: KnownClass(found.levels[code], int(counts[:, code].sum())) for code in common
        }
        for code, gap in zip(tested, gaps, strict=True):
            pair = [code, tested[gap.nearest]]
            confirmed = gap.p_value < LEVEL and gap.depth >= LEAST_DEPTH
            standing = Standing.SLICE if sizes[pair].min() >= ROWS_TO_TELL else Standing.UNTOLD
            classes[code] = replace(
                classes[code],
                standing=Standing.DISTINCT if confirmed or _apart(counts[:, pair]) else standing,
                nearest=found.levels[pair[1]],
                p_value=gap.p_value,
                depth=gap.depth,
            )
        found = replace(found, classes=tuple(classes.values()))
        share = float(np.mean([each.standing is Standing.DISTINCT for each in found.classes]))
    return replace(found, measures={**found.measures, "labels.separated_share": share})


def _apart(counts: Ints) -> bool:
    """Whether two classes lie in different segments. That shows a valley which no straight cut
    can follow, as between a ring and its centre."""
    return bool((counts / counts.sum(axis=0)).min(axis=1).sum() <= MIXED)
