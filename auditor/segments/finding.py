"""Finds the division of the rows with the most confirmed valleys."""

import numpy as np

from auditor.arrays import Floats
from auditor.encoding.encoder import Layout
from auditor.geometry import k_means
from auditor.segments.merging import VALLEY, Grouping, merge
from auditor.separation.cells import Cells
from auditor.separation.cuts import View
from auditor.separation.discriminant import sharpen
from auditor.separation.trials import least_rows
from auditor.separation.views import peaked_columns, views_of

CELL_COUNTS = (2, 3, 4, 6, 10, 18, 40)
ROWS_A_CELL = 8
#: Views that the separation test found, tried beside the general ones.
TRIAL_VIEWS = 1


def find_grouping(
    rows: Floats, layout: Layout, smallest: float, found: list[View], rng: np.random.Generator
) -> Grouping:
    """`rows` have no blanks or outliers, and the separation test saw a valley among them."""
    least = least_rows(smallest, len(rows))
    noise = rng.standard_normal(len(rows), np.float32)
    counts = [count for count in CELL_COUNTS if count == 2 or count * ROWS_A_CELL <= len(rows)]

    def divisions(view: View) -> list[Cells]:
        points = rows @ view.axes
        return [Cells.of(view, points, labels) for labels in k_means(points, counts)]

    def best_of(tried: list[Cells], valley: float = VALLEY) -> Grouping:
        groupings = [merge(cells, rows, layout, least, noise, valley) for cells in tried]
        return max(groupings, key=lambda grouping: (bool(grouping.valleys), grouping.merit))

    views = found[:TRIAL_VIEWS] + views_of(
        rows, layout, peaked_columns(rows, layout, least, rng), rng
    )
    tried = [cells for view in views for cells in divisions(view)]
    best = best_of(tried)
    if not best.valleys:
        # The test pooled evidence that no single division shows, so the clearest valley is taken.
        return best_of([cells for cells in tried if len(cells.centres) == 2], -np.inf)
    sharpened = [sharpen(rows, best.labels, layout)]
    return best_of([best.cells, *filter(None, sharpened)])
