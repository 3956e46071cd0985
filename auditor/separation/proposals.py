"""Proposes cuts on the rows that may be looked at, best first."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import squareform

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.geometry import (
    consecutive,
    k_means,
    linked_sides,
    means,
    nearest,
    squared_distances,
)
from auditor.features import Design
from auditor.separation.cells import Cells
from auditor.separation.cuts import Cut, View, jitters, span
from auditor.separation.sharpening import sharpen
from auditor.separation.views import Peak, peaked_columns, views_of
from auditor.separation.windows import Windows, choose_windows

CELL_COUNTS = (2, 3, 5, 8, 14, 28)
ROWS_A_CELL = 6
CUTS_A_DIVISION = 2
#: The bridge between two cells of one round group; only a weaker one is a gap.
USUAL_BRIDGE = 0.8
#: Rows are linked one by one only in views with at most this many axes, where thin shapes show.
THIN_AXES = 4
THIN_ROWS = 400
FEWEST_IN_CHAIN = 5
#: A cloud falls apart at links up to about this many times the usual one, along ragged cuts.
THIN_GAP = 1.7
#: The best proposals are made again in the view that best tells their cells apart.
SHARPENED = 2
MOST_SHARPENED_CELLS = 8
#: What each doubling of a cut's centres adds to its training_score on data without groups.
FREEDOM_COST = 0.4


@dataclass(frozen=True)
class Proposal:
    cut: Cut
    jitter: float
    windows: Windows
    #: The score of each proposing row, before the jitter.
    scores: Floats
    #: The division that the cut came from, for each proposing row.
    labels: Ints

    def jittered(self, rng: np.random.Generator, scores: Floats | None = None) -> Floats:
        """These scores, or the proposing rows', with the jitter added."""
        scores = self.scores if scores is None else scores
        return scores + self.jitter * rng.standard_normal(len(scores), np.float32)

    def side(self, rows: Floats) -> Mask:
        """Which of these encoded rows, without blanks, lie to the right of the valley."""
        return self.cut.score(rows @ self.cut.view.axes) > self.windows.valley

    @property
    def penalised_score(self) -> float:
        """The training_score, less what a cut with this much freedom finds in chance alone."""
        centres = min(len(self.cut.left) + len(self.cut.right), max(CELL_COUNTS))
        return self.windows.training_score - FREEDOM_COST * float(np.log2(centres / 2))


class Draft(NamedTuple):
    cut: Cut
    #: Squared distances from the cut's centres to the rows, without each row's own pull.
    squares: Floats
    labels: Ints


def propose(
    rows: Floats,
    design: Design,
    least: float,
    rng: np.random.Generator,
    cell_counts: Sequence[int] = CELL_COUNTS,
) -> list[Proposal]:
    """Cuts in every view, best first. `least` is the fewest rows that a side may have."""
    peaks = peaked_columns(rows, design, least)
    counts = [count for count in cell_counts if count == 2 or count * ROWS_A_CELL <= len(rows)]
    drafts = [_column_cut(rows, peak) for peak in peaks]
    for view in views_of(rows, design, peaks, rng):
        points = rows @ view.axes
        for labels in k_means(points, counts):
            drafts += _cell_cuts(Cells.of(view, points, labels), design, least, rng)
        if view.plain and points.shape[1] <= THIN_AXES:
            drafts += _thin_cuts(view, points, least)
    proposals = _ranked(_measure(drafts, design, least))
    best = [
        p.labels if p.labels.max() < MOST_SHARPENED_CELLS else (p.scores > 0).astype(int)
        for p in proposals[:SHARPENED]
    ]
    return _ranked(proposals + propose_between(best, rows, design, least, rng))


def propose_between(
    partitions: Iterable[Ints], rows: Floats, design: Design, least: float, rng: np.random.Generator
) -> list[Proposal]:
    """Cuts between the clusters of these partitions, which have -1 for unplaced rows."""
    drafts: list[Draft] = []
    for labels in partitions:
        cells = sharpen(rows, _extended(rows, labels) if labels.min() < 0 else labels, design)
        drafts += _cell_cuts(cells, design, least, rng) if cells else ()
    return _ranked(_measure(drafts, design, least))


def _extended(rows: Floats, labels: Ints) -> Ints:
    """Gives the unplaced rows, and those of clusters too small for a cell, to the nearest one."""
    placed = (labels >= 0) & (np.bincount(labels + 1)[labels + 1] >= ROWS_A_CELL)
    if not placed.any():
        return np.zeros(len(rows), int)
    extended = nearest(rows, means(rows[placed], own := consecutive(labels[placed])))
    extended[placed] = own
    return extended


def _measure(drafts: list[Draft], design: Design, least: float) -> list[Proposal]:
    """Gives each draft its jitter and best windows, and drops those with too few rows on a side."""
    scores = [draft.cut.score_from(draft.squares) for draft in drafts]
    needed = jitters([d.cut for d in drafts], [d.squares for d in drafts], scores, design)
    windows = choose_windows(scores, needed, list(map(span, scores, needed)), least)
    return [
        Proposal(draft.cut, jitter, window, score, draft.labels)
        for draft, jitter, window, score in zip(drafts, needed, windows, scores, strict=True)
        if window.training_score > -np.inf
    ]


def _ranked(proposals: list[Proposal]) -> list[Proposal]:
    return sorted(proposals, key=lambda proposal: -proposal.penalised_score)


def _column_cut(rows: Floats, peak: Peak) -> Draft:
    """Straight through one column's valley, which cells miss when it is a thin one."""
    view = View(np.eye(rows.shape[1], 1, -peak.column, dtype=np.float32))
    left, right = np.array([[[peak.valley - 1]], [[peak.valley + 1]]], np.float32)
    cut = Cut(view, left, right)
    labels = consecutive((rows[:, peak.column] > peak.valley).astype(int))
    return Draft(cut, cut.squares(rows @ view.axes), labels)


def _cell_cuts(
    cells: Cells, design: Design, least: float, rng: np.random.Generator
) -> Iterator[Draft]:
    """Cuts round unions of cells that are well bridged inside and badly bridged to the rest."""
    if len(cells.centres) <= 2:
        sides = np.eye(len(cells.centres), dtype=bool)[1:]
    else:
        bridges = squareform(cells.bridges(design, rng), checks=False)
        sides, gaps = linked_sides(bridges.max() - bridges)
        sizes = sides @ np.bincount(cells.labels)
        smaller = np.minimum(sizes, len(cells.labels) - sizes)
        order = np.argsort(np.sqrt(smaller) * (bridges.max() - gaps - USUAL_BRIDGE))
        sides = sides[order[smaller[order] >= least][:CUTS_A_DIVISION]]
    for side in sides:
        yield Draft(*cells.cut(side), cells.labels)


def _thin_cuts(view: View, points: Floats, least: float) -> Iterator[Draft]:
    """Cuts along chains of single rows, for shapes too thin for cells to follow."""
    linked = points[:THIN_ROWS]
    if len(linked) < 2 * FEWEST_IN_CHAIN:
        return
    sides, heights = linked_sides(linked)
    smaller = np.minimum(sides.sum(axis=1), (~sides).sum(axis=1))
    order = np.argsort(-heights * np.sqrt(smaller))
    enough = smaller[order] >= max(FEWEST_IN_CHAIN, least * len(linked) / len(points))
    enough &= heights[order] > THIN_GAP * np.median(heights)
    if not enough.any():
        return
    squares = squared_distances(linked, points)
    np.fill_diagonal(squares, squares.max())
    for side in sides[order[enough][:CUTS_A_DIVISION]]:
        facing = _bordering(squares[:, : len(linked)], side)
        left, right = facing[~side[facing]], facing[side[facing]]
        labels = consecutive(side[squares.argmin(axis=0)].astype(int))
        cut = Cut(view, linked[left], linked[right])
        yield Draft(cut, squares[np.r_[left, right]], labels)


def _bordering(squares: Floats, side: Mask) -> Ints:
    """The rows that face the other side, and as many more as keep every row nearest its own."""
    kept = np.zeros(len(side), bool)
    kept[np.where(side[:, None] != side, squares, np.inf).argmin(axis=1)] = True
    while (astray := ~kept & (side[kept][squares[kept].argmin(axis=0)] != side)).any():
        kept |= astray
    return np.flatnonzero(kept)
