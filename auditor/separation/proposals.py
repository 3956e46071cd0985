"""Proposes cuts on the rows that may be looked at, best first."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from auditor.arrays import Floats, Ints
from auditor.encoding.encoder import Layout
from auditor.geometry import consecutive, k_means, squared_distances
from auditor.separation.cells import Cells, Tree
from auditor.separation.cuts import Cut, View, span
from auditor.separation.discriminant import sharpen
from auditor.separation.views import Peak, peaked_columns, views_of
from auditor.separation.windows import Windows, choose_windows

CELL_COUNTS = (2, 3, 5, 8, 14, 28)
ROWS_A_CELL = 6
CUTS_A_DIVISION = 2
#: The height of a bridge between two cells of one round group; only a higher one is a gap.
USUAL_HEIGHT = 0.2
#: Rows are linked one by one only in views with at most this many axes, where thin shapes show.
THIN_AXES = 4
THIN_ROWS = 400
FEWEST_IN_CHAIN = 5
#: The best proposals are made again in the view that best tells their cells apart.
SHARPENED = 2
MOST_SHARPENED_CELLS = 8
#: What each doubling of a cut's centres adds to its promise on data without groups.
FREEDOM_COST = 0.5


@dataclass(frozen=True)
class Proposal:
    cut: Cut
    blur: float
    windows: Windows
    #: The blurred score of each proposing row.
    scores: Floats
    #: The division that the cut came from, for each proposing row.
    labels: Ints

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
    #: One standard normal draw for each row, to be scaled to the blur.
    noise: Floats


def propose(rows: Floats, layout: Layout, least: float, rng: np.random.Generator) -> list[Proposal]:
    """`least` is the fewest rows that a side may have."""
    noise = rng.standard_normal(len(rows), np.float32)
    counts = [count for count in CELL_COUNTS if count == 2 or count * ROWS_A_CELL <= len(rows)]
    peaks = peaked_columns(rows, layout, least, rng)
    drafts = [_column_cut(rows, peak, noise) for peak in peaks]
    for view in views_of(rows, layout, peaks, rng):
        points = rows @ view.axes
        for labels in k_means(points, counts):
            drafts += _cell_cuts(Cells.of(view, points, labels), layout, least, noise)
        if view.plain and points.shape[1] <= THIN_AXES:
            drafts += _thin_cuts(view, points, least, noise)
    proposals = _ranked(measure(drafts, layout, least))
    drafts = []
    for best in proposals[:SHARPENED]:
        few = best.labels.max() < MOST_SHARPENED_CELLS
        cells = sharpen(rows, best.labels if few else (best.scores > 0).astype(int), layout)
        drafts += _cell_cuts(cells, layout, least, noise) if cells else ()
    return _ranked([*proposals, *measure(drafts, layout, least)])


def measure(drafts: list[Draft], layout: Layout, least: float) -> list[Proposal | None]:
    """Each draft with its blur and best windows, or None where a side has too few rows."""
    blurs = [draft.cut.blur(draft.squares, layout) for draft in drafts]
    scores = [
        draft.cut.score_from(draft.squares) + blur * draft.noise
        for draft, blur in zip(drafts, blurs, strict=True)
    ]
    windows = choose_windows(scores, [span(score) for score in scores], least)
    return [
        Proposal(draft.cut, blur, window, score, draft.labels) if window.promise > -np.inf else None
        for draft, blur, window, score in zip(drafts, blurs, windows, scores, strict=True)
    ]


def _ranked(proposals: list[Proposal | None]) -> list[Proposal]:
    return sorted(filter(None, proposals), key=lambda proposal: -proposal.worth)


def _column_cut(rows: Floats, peak: Peak, noise: Floats) -> Draft:
    """Straight through one column's valley, which cells miss when it is a thin one."""
    view = View("column", np.eye(rows.shape[1], 1, -peak.column, dtype=np.float32))
    left, right = np.array([[[peak.valley - 1]], [[peak.valley + 1]]], np.float32)
    cut = Cut(view, left, right)
    labels = consecutive((rows[:, peak.column] > peak.valley).astype(int))
    return Draft(cut, cut.squares(rows @ view.axes), labels, noise)


def _cell_cuts(cells: Cells, layout: Layout, least: float, noise: Floats) -> Iterator[Draft]:
    """Cuts round unions of cells that are well bridged inside and badly bridged to the rest."""
    if len(cells.centres) <= 2:
        sides = np.eye(len(cells.centres), dtype=bool)[1:]
    else:
        sides, heights = Tree.of_bridges(cells.bridges(layout, noise)).sides()
        sizes = sides @ np.bincount(cells.labels)
        smaller = np.minimum(sizes, len(cells.labels) - sizes)
        order = np.argsort(-np.sqrt(smaller) * (heights - USUAL_HEIGHT))
        sides = sides[order[smaller[order] >= least][:CUTS_A_DIVISION]]
    for side in sides:
        yield Draft(*cells.cut(~side, side), cells.labels, noise)


def _thin_cuts(view: View, points: Floats, least: float, noise: Floats) -> Iterator[Draft]:
    """Cuts along chains of single rows, for shapes too thin for cells to follow."""
    linked = points[:THIN_ROWS]
    if len(linked) < 2 * FEWEST_IN_CHAIN:
        return
    sides, heights = Tree.of(linked).sides()
    smaller = np.minimum(sides.sum(axis=1), (~sides).sum(axis=1))
    order = np.argsort(-heights * np.sqrt(smaller))
    enough = smaller[order] >= max(FEWEST_IN_CHAIN, least * len(linked) / len(points))
    squares = squared_distances(linked, points)
    np.fill_diagonal(squares, squares.max())
    for side in sides[order[enough][:CUTS_A_DIVISION]]:
        # Only rows that face the other side shape the border.
        across = np.where(side[:, None] != side, squares[:, : len(linked)], np.inf)
        facing = np.unique(across.argmin(axis=1))
        left, right = facing[~side[facing]], facing[side[facing]]
        labels = consecutive(side[squares.argmin(axis=0)].astype(int))
        cut = Cut(view, linked[left], linked[right])
        yield Draft(cut, squares[np.r_[left, right]], labels, noise)
