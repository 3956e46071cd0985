"""The segments that a valley suggests, and those that the result publishes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor.indices import External, external, indices
from auditor.metrics import METRICS, NO_GROUPS, Measure
from auditor.segments.dividing import Divider
from auditor.segments.drivers import find_drivers
from auditor.segments.profiles import FEWEST_ROWS, Profiles, profile_segments
from auditor.segments.records import Drivers, Segmentation
from auditor.separation import Valley
from auditor.table import Column, Table

#: Segments are sought up to this p-value, so that a rule pack more lenient than ours gets them.
WORTH_SEGMENTING = 0.3
RARE_LEVELS = "(rare levels)"


@dataclass(frozen=True)
class Division:
    divider: Divider
    segmentation: Segmentation
    axes: Floats
    drivers: Drivers
    slice_stability: float


@dataclass(frozen=True)
class Segments:
    segmentation: Segmentation
    profiles: Profiles
    drivers: Drivers
    external: External | None
    measures: Mapping[str, Measure]


def divide(valley: Valley, smallest: float, seed: int) -> Division:
    divider = Divider(valley.encoded, smallest, seed)
    found, view = Segmentation.whole(len(divider.filled)), divider.principal
    drivers = Drivers({}, None)
    if valley.separation.p_value < WORTH_SEGMENTING:
        found, view = divider.segments(valley.view)
    if found.count > 1:
        drivers = find_drivers(valley.encoded, divider.filled, found.labels, smallest, valley.rng)
    return Division(divider, found, view.axes, drivers, divider.slice_stability())


def describe(
    table: Table,
    columns: tuple[Column, ...],
    division: Division,
    points: Floats,
    rows: Ints,
    *,
    accepted: bool,
) -> Segments:
    found, drivers = division.segmentation, division.drivers
    measures: dict[str, Measure] = {
        name: NO_GROUPS for name in METRICS if name.startswith("segments.")
    }
    if accepted or found.count == 1:
        measures |= {f"segments.{n}": v for n, v in indices(points, found.labels[rows]).items()}
    else:
        found, drivers = Segmentation.whole(len(table.sample)), Drivers({}, None)
    if found.count > 1:
        measures["segments.stability"] = min(found.stability)
        measures["segments.single_column"] = int(drivers.hangs_on is not None)
    known = None if table.labels is None else external(found.labels, table.sample[table.labels])
    measures |= {
        "segments.count": found.count,
        "segments.smallest_share": float(np.bincount(found.labels).min() / len(found.labels)),
        "slices.stability": division.slice_stability,
        "table.columns_used": sum(column.used for column in columns),
        **(known.measures if known else {}),
    }
    described = [column for column in columns if column.described]
    profiles = profile_segments(table.sample, described, found.labels, found.stability)
    return Segments(found, profiles, drivers, known, measures)


def published(validation: External, numbers: Ints) -> External:
    counts = np.array(validation.counts, dtype=int).reshape(
        len(validation.counts), len(validation.levels)
    )
    common = counts.sum(axis=0) >= FEWEST_ROWS
    levels = [level for level, shown in zip(validation.levels, common, strict=True) if shown]
    if not common.all():
        levels.append(RARE_LEVELS)
        counts = np.column_stack([counts[:, common], counts[:, ~common].sum(axis=1)])
    return replace(
        validation,
        segments=tuple(numbers[list(validation.segments)].tolist()),
        levels=tuple(levels),
        counts=tuple(map(tuple, counts.tolist())),
    )
