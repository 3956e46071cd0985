"""Splits the rows at their clearest valley, then each side again, until no valley is left."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from auditor._utils.arrays import Floats, Ints, Mask
from auditor.features import Design, fill_blanks
from auditor.segments.modes import FEWEST_IN_COMPONENT, split_by_mixture
from auditor.separation import Proposal, has_ridge, least_rows, propose, propose_between

#: Cuts are sought on this many rows of a part, and the best few are judged on all of them.
SEARCHED_ROWS, JUDGED = 900, 4
#: A quick search, which found as good segments in real tables as the separation test's own.
FEW_CELL_COUNTS = (2, 4, 10)
#: A valley that is missed costs most in a part with this share of the rows. If a cut there comes
#: this near to counting, the full search follows, and so do refits.
LARGE, NEARLY = 0.25, 0.6
#: One group's best cut seldom reaches this normal score, or this depth.
LEAST_SCORE, SHALLOWEST = 3.0, 0.35
#: A larger part is not fitted with a mixture: a few components cannot single out a small group.
MOST_ROWS_FOR_MIXTURE = 500
#: A column this blank within a part holds only what other rows lent it.
BLANKEST = 0.5
#: A refit's scores fall with the root of its share of the rows. It is asked for less than that, or
#: borders at the limit would seem to vanish.
LENIENCY = 1.5
#: A border that only a refit finds gets no refits of its own, so it must score this much higher.
PLAINLY = 1.5


class Parts(NamedTuple):
    labels: Ints
    #: The parts that other rows might well split.
    doubtful: Ints


class Judged(NamedTuple):
    score: float
    depth: float
    proposal: Proposal
    jittered: Floats
    side: Mask

    @property
    def clarity(self) -> float:
        """1 or more for a valley that counts."""
        return min(self.score / LEAST_SCORE, self.depth / SHALLOWEST)

    def is_bend(self, rows: Floats) -> bool:
        shown = min(len(self.jittered), SEARCHED_ROWS)
        return has_ridge(self.proposal, self.jittered[:shown], rows[:shown])


@dataclass(frozen=True)
class Splitter:
    """Works on positions among its rows, which are independent and hold no outliers."""

    #: The encoded rows, with their blanks.
    rows: Floats
    design: Design
    #: The fewest rows in a segment.
    least: float
    #: Partitions of the rows that the clusterers found, with -1 for rows that they did not see.
    candidates: Sequence[Ints] = ()

    def parts(self, drawn: Mask, sought: Parts | None = None) -> Parts:
        """Divides all the rows by cuts that only the `drawn` ones have a say in.

        The separation test has seen a valley, so the first cut stands. Given `sought` parts, the
        search stops where only one of them is left, unless that one is doubtful and still whole.
        """
        labels, doubtful = np.zeros(len(self.rows), int), []
        waiting = [np.r_[np.flatnonzero(drawn), np.flatnonzero(~drawn)]]
        while waiting:
            part, strictness = waiting.pop(), 1.0
            if sought is not None:
                sizes = np.bincount(sought.labels)
                held = np.bincount(sought.labels[part], minlength=len(sizes)) / sizes
                if np.count_nonzero(held > 1 / 3) > 1:
                    strictness = drawn.mean() ** LENIENCY
                elif any(held[sought.doubtful] > 0.9):
                    strictness = PLAINLY
                else:
                    continue
            side, nearly = self._split(part, int(drawn[part].sum()), drawn.mean(), strictness)
            if side is not None:
                labels[part[side]] = labels.max() + 1
                waiting += [part[side], part[~side]]
            elif nearly:
                doubtful.append(labels[part[0]])
        return Parts(labels, np.array(doubtful, int))

    def _split(
        self, part: Ints, drawn: int, share: float, strictness: float
    ) -> tuple[Mask | None, bool]:
        """One side of the part, or whether it is large and nearly had a valley.

        Its first `drawn` rows decide, which are this share of it.
        """
        first, large = len(part) == len(self.rows), len(part) >= LARGE * len(self.rows)
        # A stream for each part, so that what happens in one cannot change another.
        rows, rng = self.rows[part], np.random.default_rng(drawn)
        known = (np.isnan(rows).mean(axis=0) <= BLANKEST) | first
        if drawn < max(2 * share * self.least, FEWEST_IN_COMPONENT) or not known.any():
            return None, False
        rows, design = rows[:, known], self.design.keeping(known)
        design, blank = (
            design if first else design.within(rows[:SEARCHED_ROWS]),
            np.isnan(rows).mean(),
        )
        rows = fill_blanks(rows, rows[:drawn], design, rng)
        # Many columns for the rows, like many blanks, make gaps of their own.
        doubt = strictness * (1 + rows.shape[1] / drawn + 2 * blank)
        searched = rows[: min(drawn, SEARCHED_ROWS)]
        least = least_rows(share * self.least / drawn, len(searched))
        tried: list[Judged] = []

        def clear_side(proposals: list[Proposal]) -> Mask | None:
            judged = [_judge(proposal, rows, drawn, doubt, rng) for proposal in proposals[:JUDGED]]
            judged = [cut for cut in judged if min(cut.side.sum(), (~cut.side).sum()) >= self.least]
            tried.extend(judged := sorted(judged, key=lambda cut: -cut.score))
            return next(
                (cut.side for cut in judged if cut.clarity >= 1 and not cut.is_bend(rows)), None
            )

        side = clear_side(propose(searched, design, least, rng, FEW_CELL_COUNTS))
        nearly = large and any(cut.clarity >= NEARLY for cut in tried)
        if side is None and (first or nearly):
            side = clear_side(propose(searched, design, least, rng))
        if side is None:
            # The clusterers vary with the seed, so they are heard only where the search fails.
            offered = [labels[part[: len(searched)]] for labels in self.candidates]
            side = clear_side(propose_between(offered, searched, design, least, rng))
        small = drawn <= MOST_ROWS_FOR_MIXTURE and strictness <= 1
        plain = any(cut.side is side and cut.score > PLAINLY * LEAST_SCORE for cut in tried)
        if not plain and small and blank < BLANKEST / 5:
            # Among few rows a faint cut often runs through a group, where a mixture's does not.
            modes = split_by_mixture(rows, drawn, design, share * self.least)
            side = side if modes is None else modes
        if side is None and first and tried:
            tried.sort(key=lambda cut: -cut.score)
            side = next((cut for cut in tried if not cut.is_bend(rows)), tried[0]).side
        return side, nearly


def _judge(
    proposal: Proposal, rows: Floats, drawn: int, doubt: float, rng: np.random.Generator
) -> Judged:
    scores = proposal.cut.score(rows @ proposal.cut.view.axes)
    jittered = proposal.jittered(rng, scores[:drawn])
    score, depth = proposal.windows.test(jittered)
    # A cut's freedom counts twice on the rows that it was chosen on.
    searched = len(proposal.scores) / drawn
    score -= (1 + searched) * (proposal.windows.training_score - proposal.penalised_score)
    return Judged(score / doubt, depth, proposal, jittered, scores > proposal.windows.valley)
