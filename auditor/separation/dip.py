"""Hartigan's dip test along the first component, on all the rows at once.

The component is chosen by spread alone, without regard to any valley, so no rows need be held out.
That gives far more power on small tables, for the groups that it happens to show.
"""

import diptest
import numpy as np

from auditor._utils.arrays import Floats
from auditor.features import Design, fill_blanks
from auditor.separation.cuts import Cut, View, jitters, span
from auditor.separation.proposals import Proposal
from auditor.separation.ridges import has_ridge
from auditor.separation.trials import Trial, least_rows, typical
from auditor.separation.views import component_views
from auditor.separation.windows import choose_windows

#: With more rows the hold-out test is as strong, and the dip would promote any ripple.
MOST_ROWS = 2000
#: The jitter is raised from what leaves a ripple to what leaves none.
FULL_JITTER = 1.25
DRAWS = 5
#: The tables of the dip's p-value start here.
FEWEST_ROWS = 4


def dip_trial(
    matrix: Floats, design: Design, smallest: float, rng: np.random.Generator
) -> tuple[float, Trial] | None:
    """The dip's p-value, and the valley that it saw; None if that has no sides or a ridge."""
    rows = fill_blanks(matrix[:MOST_ROWS], matrix, design, rng)
    usual = typical(rows)
    rows = rows[usual]
    view = component_views(rows, design)[0]
    view = View(view.axes[:, :1])
    along = (rows @ view.axes)[:, 0]
    centre = np.full((1, 1), along.mean(), np.float32)
    cut = Cut(view, centre - 1, centre + 1)
    scores = along - centre[0]
    jitter = FULL_JITTER * jitters([cut], [cut.squares(along[:, None])], [scores], design)[0]
    (windows,) = choose_windows(
        [scores], [jitter], [span(scores, jitter)], least_rows(smallest, len(rows))
    )
    proposal = Proposal(cut, jitter, windows, scores, (scores > windows.valley).astype(int))
    draws = [proposal.jittered(rng) for _ in range(DRAWS if jitter else 1)]
    counted = cut.decides(matrix[:MOST_ROWS][usual])
    if windows.training_score == -np.inf or counted.sum() < FEWEST_ROWS:
        return None
    p_value = float(np.median([diptest.diptest(draw[counted])[1] for draw in draws]))
    if has_ridge(proposal, draws[0], rows):
        return None
    return p_value, Trial(*windows.test(draws[0]), proposal, draws[0])
