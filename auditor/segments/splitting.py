"""Splits the rows at their clearest valley, then each side again, until no valley is left."""

from collections.abc import Iterator, Sequence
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
#: One group's best cut seldom reaches this normal score, or this depth.
LEAST_SCORE, SHALLOWEST = 3.0, 0.35
#: A larger part is not fitted with a mixture: a few components cannot single out a small group.
MOST_ROWS_FOR_MIXTURE = 500
#: A column this blank within a part holds only what other rows lent it.
BLANKEST = 0.5


class Judged(NamedTuple):
    score: float
    depth: float
    proposal: Proposal
    jittered: Floats
    side: Mask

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

    def parts(self, drawn: Mask, sought: Ints | None = None) -> Ints:
        """A label for every row, from cuts that only the `drawn` rows have a say in.

        The separation test has seen a valley, so the first cut stands. Given `sought` labels, the
        search stops in parts that hold only one of them.
        """
        labels = np.zeros(len(self.rows), int)
        waiting = [np.r_[np.flatnonzero(drawn), np.flatnonzero(~drawn)]]
        while waiting:
            part = waiting.pop()
            if sought is not None:
                held = np.bincount(sought[part], minlength=sought.max() + 1) / np.bincount(sought)
                if np.count_nonzero(held > 1 / 3) < 2:
                    continue
            side = self._split(part, int(drawn[part].sum()), drawn.mean())
            if side is not None:
                labels[part[side]] = labels.max() + 1
                waiting += [part[side], part[~side]]
        return labels

    def _split(self, part: Ints, drawn: int, share: float) -> Mask | None:
        """One side of the part. Its first `drawn` rows decide, which are this share of it."""
        first, least = len(part) == len(self.rows), share * self.least
        # A stream for each part, so that what happens in one cannot change another.
        rows, rng = self.rows[part], np.random.default_rng(drawn)
        known = (np.isnan(rows).mean(axis=0) <= BLANKEST) | first
        if drawn < max(2 * least, FEWEST_IN_COMPONENT) or not known.any():
            return None
        design = (
            self.design if first else self.design.keeping(known).within(rows[:SEARCHED_ROWS, known])
        )
        blank = np.isnan(rows[:, known]).mean()
        rows = fill_blanks(rows[:, known], rows[:drawn, known], design, rng)
        # Many columns for the rows, like many blanks, make gaps of their own. A refit is allowed
        # for its fewer rows, and a little more, or borders at the limit would seem to vanish.
        doubt = share**1.5 * (1 + rows.shape[1] / drawn + 2 * blank)
        searched, unclear = min(drawn, SEARCHED_ROWS), []
        for proposals in self._searches(
            part[:searched], rows[:searched], design, least / drawn, first, rng
        ):
            judged = [_judge(proposal, rows, drawn, doubt, rng) for proposal in proposals[:JUDGED]]
            for cut in sorted(judged, key=lambda cut: -cut.score):
                if min(cut.side.sum(), (~cut.side).sum()) < self.least:
                    continue
                clear = cut.score >= LEAST_SCORE and cut.depth >= SHALLOWEST
                if clear and not cut.is_bend(rows):
                    return cut.side
                unclear.append(cut)
        if drawn <= MOST_ROWS_FOR_MIXTURE and blank < BLANKEST / 5:
            between = split_by_mixture(rows, drawn, design, least)
            if between is not None:
                return between
        if not (first and unclear):
            return None
        unclear.sort(key=lambda cut: -cut.score)
        return next((cut for cut in unclear if not cut.is_bend(rows)), unclear[0]).side

    def _searches(
        self,
        part: Ints,
        rows: Floats,
        design: Design,
        smallest: float,
        first: bool,
        rng: np.random.Generator,
    ) -> Iterator[list[Proposal]]:
        """Proposals in the order in which they are tried. The clusterers vary with the seed, so
        their partitions are used only where the search finds nothing."""
        least = least_rows(smallest, len(rows))
        yield propose(rows, design, least, rng, FEW_CELL_COUNTS)
        if first:
            yield propose(rows, design, least, rng)
        yield propose_between([each[part] for each in self.candidates], rows, design, least, rng)


def _judge(
    proposal: Proposal, rows: Floats, drawn: int, doubt: float, rng: np.random.Generator
) -> Judged:
    scores = proposal.cut.score(rows @ proposal.cut.view.axes)
    jittered = proposal.jittered(rng, scores[:drawn])
    score, depth = proposal.windows.test(jittered)
    score -= proposal.windows.training_score - proposal.penalised_score
    return Judged(score / doubt, depth, proposal, jittered, scores > proposal.windows.valley)
