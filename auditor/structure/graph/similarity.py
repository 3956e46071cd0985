"""Cosine similarity between rows, and the searches over it that need no square matrix."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor._utils.geometry import BLOCK_CELLS

#: The constant coordinate, in units of the points' root-mean-square radius. At 2, angles follow
#: distances closely enough for the density clusterers to share the graph's neighbours.
LIFT = 2.0
#: Products that should be equal differ in their last digits, by the order of summation.
ROUNDING = 1e-12
#: Lower than any cosine.
OUT_OF_REACH = -2.0


@dataclass(frozen=True)
class Links:
    """Pairs of rows, each pair once and with the lower row first."""

    pairs: Ints
    similarities: Floats

    def reaching(self, cutoff: float) -> "Links":
        kept = self.similarities >= cutoff - ROUNDING
        return Links(self.pairs[kept], self.similarities[kept])


def directions_of(points: Floats, *, lift: bool) -> Floats:
    """Unit vectors whose products are the rows' cosines. A row of zeros stays zero."""
    vectors = np.asarray(points, dtype=np.float64)
    if lift:
        vectors = vectors - vectors.mean(axis=0)
        radius = np.sqrt(np.square(vectors).sum(axis=1).mean()) or 1.0
        vectors = np.column_stack([vectors, np.full(len(vectors), LIFT * radius)])
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))


def scaled(cosines: Floats) -> Floats:
    return np.clip((cosines + 1) / 2, 0, 1)


def links_between(directions: Floats, first: Ints, second: Ints) -> Links:
    rows = len(directions)
    codes = np.sort(np.minimum(first, second) * rows + np.maximum(first, second))
    low, high = np.divmod(codes[np.diff(codes, prepend=-1) > 0], rows)
    cosines = np.einsum("ij,ij->i", directions[low], directions[high])
    return Links(np.column_stack([low, high]), scaled(cosines))


def _cosine_blocks(directions: Floats) -> Iterator[tuple[int, Floats]]:
    step = max(1, BLOCK_CELLS // len(directions))
    across = np.ascontiguousarray(directions.T)
    for start in range(0, len(directions), step):
        yield start, directions[start : start + step] @ across


def all_links(directions: Floats, cutoff: float) -> Links:
    """Every pair at or above the cut-off. There can be quadratically many."""
    pairs, similarities = [], []
    for start, cosines in _cosine_blocks(directions):
        block = scaled(cosines)
        low, high = np.nonzero(np.triu(block >= cutoff - ROUNDING, start + 1))
        pairs.append(np.column_stack([low + start, high]))
        similarities.append(block[low, high])
    return Links(np.concatenate(pairs), np.concatenate(similarities))


def spanning_tree(directions: Floats) -> Links:
    """The exact maximum spanning tree, by Prim's method with one row of cosines at a time.

    scipy's needs the square matrix, and took 280 ms on 1,000 rows where this takes 12.
    """
    rows = len(directions)
    # One more coordinate carries a penalty, which takes a row out of reach once it has joined.
    padded = np.column_stack([directions, np.ones(rows)])
    outside = np.ascontiguousarray(np.vstack([directions.T, np.zeros(rows)]))
    best = np.full(rows, OUT_OF_REACH)
    parents = np.zeros(rows, dtype=np.intp)
    newest = 0
    for _ in range(rows - 1):
        outside[-1, newest] = 2 * OUT_OF_REACH
        best[newest] = OUT_OF_REACH
        cosines = padded[newest].dot(outside)
        closer = (cosines > best).nonzero()[0]
        best[closer] = cosines[closer]
        parents[closer] = newest
        newest = int(best.argmax())
    return links_between(directions, np.arange(1, rows), parents[1:])
