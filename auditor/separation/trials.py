"""One trial: a cut is chosen on some rows, and its valley is counted on the others."""

from dataclasses import dataclass, replace

import numpy as np

from auditor._utils.arrays import Floats, Mask
from auditor._utils.geometry import nearest_neighbours
from auditor.features import Design, fill_blanks
from auditor.separation.proposals import Proposal, propose
from auditor.separation.ridges import has_ridge

#: More proposing rows than this cost time and find little more; the rest are held out.
MOST_PROPOSING = 1200
#: An outlier is this many times further from its neighbours than nine rows in ten are, and at
#: least three standard deviations.
OUTLYING = 2.5
LANDMARKS = 200
#: Unless it has this many others within half its distance from the centre.
COMPANY = 6
FEWEST_IN_SIDE = 3
#: A window holds the bulk of a group, not its tails.
WINDOW_SHARE = 0.8
#: Proposals that are checked for a ridge before the best one has to do.
CHECKED_PROPOSALS = 4


@dataclass(frozen=True)
class Trial:
    score: float
    depth: float
    proposal: Proposal | None
    #: The jittered score of each held-out row.
    held_out: Floats
    #: Whether a dense path goes round the valley.
    ridged: bool = False

    def set_aside(self) -> "Trial":
        return replace(self, score=min(self.score, 0.0), depth=0.0)


def run_trial(
    proposing: Floats, held_out: Floats, design: Design, smallest: float, rng: np.random.Generator
) -> Trial:
    held_out = np.vstack([held_out, proposing[MOST_PROPOSING:]])
    proposing = proposing[:MOST_PROPOSING]
    rows = fill_blanks(proposing, proposing, design, rng)
    rows = rows[typical(rows)]
    proposals = propose(rows, design, least_rows(smallest, len(rows)), rng)
    if not proposals:
        return Trial(0.0, 0.0, None, held_out[:0, 0])
    checked = proposals[:CHECKED_PROPOSALS]
    proposal = next((p for p in checked if not has_ridge(p, p.jittered(rng), rows)), checked[0])

    # Values that the proposing rows lent would repeat their chance gaps.
    held_out = fill_blanks(held_out[proposal.cut.decides(held_out)], held_out, design, rng)
    scores = proposal.jittered(rng, proposal.cut.score(held_out @ proposal.cut.view.axes))
    score, depth = proposal.windows.test(scores)
    # This can only lower the score, so it may look at both halves.
    both = np.r_[scores, proposal.jittered(rng)], np.vstack([held_out, rows])
    return Trial(score, depth, proposal, scores, score > 0 and has_ridge(proposal, *both))


def least_rows(smallest: float, rows: int) -> float:
    """The fewest rows in a side's window."""
    return max(FEWEST_IN_SIDE, WINDOW_SHARE * smallest * rows)


def typical(rows: Floats) -> Mask:
    """Rows that are not outliers, which would take up the components and cells that groups need."""
    rank = min(3, len(rows) - 1)
    reach = nearest_neighbours(rows, rows[:LANDMARKS], rank + 1)[1][:, -1]
    kept: Mask = reach <= max(OUTLYING**2 * float(np.quantile(reach, 0.9)), 3**2)
    far = rows[~kept]
    if len(far) > COMPANY:
        # A small distant group is far from the landmarks too, but its rows have each other.
        company = nearest_neighbours(far, None, COMPANY)[1][:, -1]
        kept[~kept] = company < ((far - np.median(rows, axis=0)) ** 2).sum(axis=1) / 2**2
    return kept
