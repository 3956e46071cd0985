"""Describes a table by degree: its best slices, and the directions in which its rows differ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor.errors import InputError
from auditor.segments.drivers import strengths
from auditor.segments.names import with_names
from auditor.segments.profiles import Profiles, profile_segments
from auditor.segments.slices import Slicer
from auditor.segments.traits import Trait, rank_scores, traits_of
from auditor.table import Column, Table

#: As many as a reader can hold in mind.
MOST_DIRECTIONS, MOST_LOADINGS = 3, 5
#: The conventional least loading of a variable that belongs to a factor.
SALIENT = 0.4
#: Chance mixes unrelated columns into one component, so a column must also go with its leading
#: column, by this many standard errors of a correlation.
RELATED = 3


class Loading(NamedTuple):
    column: str
    #: None for a column of numbers or dates.
    level: str | None
    #: The correlation of its ranks with the rows' places along the direction.
    correlation: float


@dataclass(frozen=True)
class Direction:
    #: The share of the used columns' variation that lies along it.
    share: float
    #: The strongest first, which rises along the direction.
    loadings: tuple[Loading, ...]


@dataclass(frozen=True, eq=False)
class Slicing:
    """Slices, whose borders are a choice. They are described as segments are."""

    profiles: Profiles
    #: `k-means` or `normal mixture`.
    method: str
    #: The share of each used column's variation that lies between slices, highest first.
    strengths: Mapping[str, float]
    directions: tuple[Direction, ...]
    #: The slice of each row on the map.
    point_slices: Ints


def describe_slices(
    table: Table, columns: Sequence[Column], slicer: Slicer, count: int | None, mapped: Ints
) -> Slicing | None:
    """None if the rows are too alike to slice. `mapped` are the positions of the map's rows."""
    try:
        sliced, shaping = slicer(count), slicer.shaping
    except InputError:
        # Only a number that the user asked for can be refused.
        if count is None:
            return None
        raise
    if sliced.method is None:
        return None
    described = [column for column in columns if column.described]
    profiles = profile_segments(table.sample, described, sliced.labels, sliced.stability)
    traits = traits_of(profiles, (column for column in columns if column.used))
    count = len(slicer.points)
    scores = rank_scores(table.sample.iloc[shaping.places[:count]], traits)
    return Slicing(
        with_names(profiles, table.sample, columns, sliced.labels, shaping.places),
        sliced.method,
        strengths(shaping, sliced.labels),
        _directions(slicer.points, shaping.filled[:count], scores, traits),
        sliced.labels[mapped],
    )


def _directions(
    points: Floats, rows: Floats, scores: Floats, traits: Sequence[Trait]
) -> tuple[Direction, ...]:
    """One for each leading axis of `points`, in so far as published columns describe it."""
    points, rows = points[:, :MOST_DIRECTIONS], rows - rows.mean(axis=0)
    found = []
    for along in (points - points.mean(axis=0)).T:
        along = along / (along.std() or 1)
        share = float(np.square(along @ rows).sum() / len(rows) / np.square(rows).sum())
        if loadings := _loadings(along @ scores / len(rows), scores, traits):
            found.append(Direction(share, loadings))
    return tuple(sorted(found, key=lambda direction: -direction.share))


def _loadings(correlations: Floats, scores: Floats, traits: Sequence[Trait]) -> tuple[Loading, ...]:
    order = [at for at in np.argsort(-np.abs(correlations)) if abs(correlations[at]) >= SALIENT]
    if not order:
        return ()
    correlations = correlations * np.sign(correlations[order[0]])
    together = scores[:, order[0]] @ scores * np.sign(correlations) / np.sqrt(len(scores))
    best: dict[str, Loading] = {}
    for at in order:
        if at == order[0] or together[at] >= RELATED:
            name = traits[at].column.name
            best.setdefault(name, Loading(name, traits[at].level, float(correlations[at])))
    return tuple(best.values())[:MOST_LOADINGS]
