"""Proposes cuts on the rows that may be looked at, best first."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import squareform

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.geometry import consecutive, k_means, squared_distances
from auditor.features import Design
from auditor.separation.cells import Cells, linked_sides
from auditor.separation.cuts import Cut, View, span
from auditor.separation.discriminant import sharpen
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
#: The best proposals are made again in the view that best tells their cells apart.
SHARPENED = 2
MOST_SHARPENED_CELLS = 8
#: What each doubling of a cut's centres adds to its promise on data without groups.
FREEDOM_COST = 0.4


@dataclass(frozen=True)
class Proposal:
    cut: Cut
    blur: float
    windows: Windows
    #: The score of each proposing row, before the blur.
    scores: Floats
    #: The division that the cut came from, for each proposing row.
    labels: Ints

    def blurred(self, rng: np.random.Generator, scores: Floats | None = None) -> Floats:
        """These scores, or the proposing rows', with the blur added."""
        scores = self.scores if scores is None else scores
        return scores + self.blur * rng.standard_normal(len(scores), np.float32)

    @property
    def worth(self) -> float:
        """The promise, less what a cut with this much freedom finds in chance alone."""
        centres = min(len(self.cut.left) + len(self.cut.right), max(CELL_COUNTS))
        return self.windows.promise - FREEDOM_COST * float(np.log2(centres / 2))


class Draft(NamedTuple):
    cut: Cut
    #: Squared distances from the cut's centres to the rows, without each row's own pull.
    squares: Floats
    labels: Ints


def propose(rows: Floats, design: Design, least: float, rng: np.random.Generator) -> list[Proposal]:
    """Cuts in every view. `least` is the fewest rows that a side may have."""
    peaks = peaked_columns(rows, design, least)
    proposals = propose_in(views_of(rows, design, peaks, rng), rows, design, least, rng)
    proposals = _ranked(
        proposals + _measure([_column_cut(rows, peak) for peak in peaks], design, least)
    )
    drafts: list[Draft] = []
    for best in proposals[:SHARPENED]:
        few = best.labels.max() < MOST_SHARPENED_CELLS
        cells = sharpen(rows, best.labels if few else (best.scores > 0).astype(int), design)
        drafts += _cell_cuts(cells, design, least, rng) if cells else ()
    return _ranked(proposals + _measure(drafts, design, least))


def propose_in(
    views: list[View], rows: Floats, design: Design, least: float, rng: np.random.Generator
) -> list[Proposal]:
    counts = [count for count in CELL_COUNTS if count == 2 or count * ROWS_A_CELL <= len(rows)]
    drafts: list[Draft] = []
    for view in views:
        points = rows @ view.axes
        for labels in k_means(points, counts):
            drafts += _cell_cuts(Cells.of(view, points, labels), design, least, rng)
        if view.plain and points.shape[1] <= THIN_AXES:
            drafts += _thin_cuts(view, points, least)
    return _ranked(_measure(drafts, design, least))


def _measure(drafts: list[Draft], design: Design, least: float) -> list[Proposal]:
    """Gives each draft its blur and best windows, and drops those with too few rows on a side."""
    scores = [draft.cut.score_from(draft.squares) for draft in drafts]
    blurs = [d.cut.blur(d.squares, score, design) for d, score in zip(drafts, scores, strict=True)]
    windows = choose_windows(scores, blurs, list(map(span, scores, blurs)), least)
    return [
        Proposal(draft.cut, blur, window, score, draft.labels)
        for draft, blur, window, score in zip(drafts, blurs, windows, scores, strict=True)
        if window.promise > -np.inf
    ]


def _ranked(proposals: list[Proposal]) -> list[Proposal]:
    return sorted(proposals, key=lambda proposal: -proposal.worth)


def _column_cut(rows: Floats, peak: Peak) -> Draft:
    """Straight through one column's valley, which cells miss when it is a thin one."""
    view = View("column", np.eye(rows.shape[1], 1, -peak.column, dtype=np.float32))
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
