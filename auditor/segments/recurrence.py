"""Keeps the borders that come back when the whole search is run again on other rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor._utils.geometry import consecutive
from auditor.indices import contingency, jaccard
from auditor.segments.splitting import Parts, Splitter

#: The share of the rows that a refit draws. Copies of a row would look like tight groups, so they
#: are drawn without replacement.
DRAWN_SHARE = 0.85
#: Two refits settle it if they give every part again this closely. Otherwise there are four.
SETTLED = 0.9
#: A refit costs a search for each part, so two must also do for this many parts.
MANY = 8
#: Under this mean Jaccard similarity a cluster is conventionally not trusted (Hennig, 2008).
STABLE = 0.6


def recurring(splitter: Splitter, found: Parts) -> tuple[Ints, list[Ints]]:
    """The segment of each part, and for each refit the rows counted by part and by its own.

    Every other refit does without the clusterers, as another seed may have to. The draws are the
    same on every seed, so that one table has one answer.
    """
    rng, parts, tables = np.random.default_rng(0), found.labels, list[Ints]()
    for _ in range(2):
        for search in (splitter, replace(splitter, candidates=())):
            drawn = rng.random(len(parts)) < DRAWN_SHARE
            tables.append(contingency(parts, search.parts(drawn, found).labels))
        if parts.max() >= MANY or recovery(np.arange(parts.max() + 1), tables).min() > SETTLED:
            break
    return _merged(tables), tables


def recovery(segments: Ints, tables: Sequence[Ints]) -> Floats:
    """Each segment's mean Jaccard similarity to the parts of a refit that lie mostly within it."""
    each = []
    for shared in (_members(segments) @ table for table in tables):
        own = shared.argmax(axis=0) == np.arange(len(shared))[:, None]
        both = (shared * own).sum(axis=1)
        each.append(both / (shared.sum(axis=1) + own @ shared.sum(axis=0) - both))
    return np.asarray(np.mean(each, axis=0))


def stability(segments: Ints, tables: Sequence[Ints], doubtful: Ints) -> Floats:
    """As `recovery`, but a segment that is one doubtful part must also come back in one piece."""
    whole = np.mean([jaccard(_members(segments) @ table) for table in tables], axis=0)
    alone = np.isin(np.arange(len(whole)), segments[doubtful]) & (np.bincount(segments) == 1)
    return np.where(alone, whole, recovery(segments, tables))


def _merged(tables: Sequence[Ints]) -> Ints:
    """Joins the least stable segment to the one that refits mix it with, until all are stable."""
    segments: Ints = np.arange(len(tables[0]))
    sizes = tables[0].sum(axis=1)
    together = np.sum([table / table.sum(axis=0) @ table.T for table in tables], axis=0)
    while segments.max() > 1 and (stable := recovery(segments, tables)).min() < STABLE:
        members, weakest = _members(segments), stable.argmin()
        mixed = members[weakest] @ together @ members.T / np.sqrt(members @ sizes)
        mixed[weakest] = -1
        segments = consecutive(np.where(segments == weakest, mixed.argmax(), segments))
    return segments


def _members(segments: Ints) -> Floats:
    """A row for each segment, with 1 at its parts."""
    return np.eye(segments.max() + 1)[segments].T
