"""Whether columns that went together still do. A bad join breaks that, and changes no column."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np

from auditor._utils.arrays import Floats, Mask
from auditor._utils.geometry import consecutive, means
from auditor.baseline.chance import Chance, least_score
from auditor.keeping import Placed
from auditor.segments import FEWEST_ROWS

#: The encoded columns that differ most between segments are linked, which bounds the work.
MOST_COLUMNS = 80
#: A weaker correlation than this comes and goes with the mix of the rows.
WEAKEST = 0.25
#: A link is broken when less than this share of its correlation is left.
LEFT = 1 / 3
#: In standard deviations, so that no outlier makes or breaks a link.
FARTHEST = 3


@dataclass(frozen=True)
class Link:
    #: Places among the segmenter's encoded columns.
    columns: tuple[int, int]
    correlation: float
    #: Its standard error, times the root of the number of rows. Rare levels make it large.
    noise: float


def find_links(placed: Placed) -> tuple[Link, ...]:
    """The strongest correlations that join up all the columns: a maximum spanning tree.

    It holds a link between any two blocks of columns that a join could put out of step.
    """
    labels, matrix = consecutive(placed.numbers), np.nan_to_num(placed.matrix)
    between = np.bincount(labels) @ means(matrix, labels) ** 2
    # Dates have no weight.
    usable = np.flatnonzero(placed.model.weights)
    chosen = usable[np.argsort(-between[usable], kind="stable")[:MOST_COLUMNS]]
    scores = _scores(matrix[:, chosen])
    variable = placed.model.segmenter.encoder.design.variable[chosen]
    correlations = scores.T @ scores / len(scores)
    strengths, joined, links = np.abs(correlations), np.isin(variable, variable[:1]), []
    while not joined.all():
        across = np.where(np.outer(joined, ~joined), strengths, -1)
        first, second = divmod(int(across.argmax()), len(chosen))
        joined |= variable == variable[second]
        if strengths[first, second] >= WEAKEST:
            x, y, r = scores[:, first], scores[:, second], float(correlations[first, second])
            # The spread of the correlation's influence function, which assumes no normality.
            noise = float(np.std(x * y - r / 2 * (x**2 + y**2)))
            links.append(Link((int(chosen[first]), int(chosen[second])), r, noise))
    return tuple(sorted(links, key=lambda link: -abs(link.correlation)))


def broken_links(
    links: Sequence[Link],
    rows_then: int,
    placed: Placed,
    among: Mask,
    chance: Chance,
    skipped: Container[str],
) -> tuple[tuple[str, str], ...]:
    """The names of the columns of each broken link, but for links of the `skipped` columns."""
    encoder, matrix = placed.model.segmenter.encoder, np.nan_to_num(placed.matrix[among])
    broken = []
    for link in links:
        first, second = (encoder.variables[encoder.design.variable[at]].name for at in link.columns)
        x, y = _scores(matrix[:, link.columns]).T
        # In a few rows a level may hardly turn up, and then has nothing to go with.
        if min(np.count_nonzero(side) for side in (x > 0, x < 0, y > 0, y < 0)) < FEWEST_ROWS:
            continue
        then, now = abs(link.correlation), np.sign(link.correlation) * np.mean(x * y)
        # Unrelated columns have a noise of 1.
        error = np.hypot(
            link.noise / np.sqrt(chance.then * rows_then),
            max(link.noise, 1) / np.sqrt(chance.now * len(matrix)),
        )
        is_broken = now < LEFT * then and then - now > least_score(len(links)) * error
        if is_broken and first not in skipped and second not in skipped:
            broken.append((first, second))
    return tuple(broken)


def _scores(columns: Floats) -> Floats:
    clipped = columns.astype(float).clip(-FARTHEST, FARTHEST)
    scores: Floats = (clipped - clipped.mean(axis=0)) / clipped.std(axis=0).clip(min=1e-6)
    return scores
