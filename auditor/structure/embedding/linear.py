"""The linear view that the AutoEmbedder starts from. It is chosen from the columns alone."""

import numpy as np

from auditor._utils.arrays import Floats
from auditor._utils.geometry import covariance, leading, split_variances
from auditor.features import MOST_AXES, Design, shared_axes

#: The best split of a normal column explains 2/pi of its variance. A column is lumpy from a little
#: more, and at a clean gap it weighs as much as two columns that share everything.
LUMPY, LUMP_WEIGHT = 0.66, 6
#: The weight of any number. Without it, many groups in many columns collapse onto a few axes.
OWN_WEIGHT = 0.6


def linear_view(rows: Floats, design: Design) -> Floats:
    """Components of what the variables share, beside the numbers, which count more if lumpy.

    Up to three numbers are kept as they are, with whatever shapes they make.
    """
    rows = np.asarray(rows - rows.mean(axis=0))
    spread, plain = covariance(rows), rows[:, : design.numbers]
    if len(design.starts) == design.numbers <= 3 or len(design.starts) == 1:
        return rows
    jittered = plain.var(axis=0) + (design.steps[: design.numbers] / 2) ** 2 + 1e-9
    weights = LUMP_WEIGHT * (split_variances(np.sort(plain, axis=0)) / jittered - LUMPY).clip(min=0)
    view = plain * (OWN_WEIGHT + weights)
    shared = shared_axes(spread, design, len(rows))
    if shared.is_real or not design.numbers:
        view = np.hstack([rows @ shared.axes, view])
    return np.asarray(view @ leading(covariance(view), MOST_AXES)[1], np.float32)
