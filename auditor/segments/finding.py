"""The segments that the result publishes, with their profiles and metrics."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from auditor._utils.arrays import Ints
from auditor.config import Settings
from auditor.indices import External, indices
from auditor.metrics import METRICS, NO_GROUPS, Measure
from auditor.segments.classes import validate
from auditor.segments.drivers import find_drivers
from auditor.segments.names import renamed, with_names
from auditor.segments.profiles import FEWEST_ROWS, Profiles, profile_segments
from auditor.segments.records import Drivers, Segmentation
from auditor.segments.shaping import Shaping
from auditor.segments.slices import Slicer
from auditor.segments.tree import grow_segments
from auditor.structure import Structure
from auditor.table import Table

RARE_LEVELS = "(rare levels)"


@dataclass(frozen=True)
class Segments:
    segmentation: Segmentation
    profiles: Profiles
    drivers: Drivers
    external: External | None
    slicer: Slicer
    measures: Mapping[str, Measure]


def find_segments(
    shaping: Shaping, structure: Structure, settings: Settings, *, accepted: bool
) -> Segmentation:
    """Unless the rules have `accepted` that there are groups, all the rows are one segment."""
    rows = len(shaping.features.matrix)
    if not accepted:
        return Segmentation.whole(rows)
    candidates = structure.candidates(rows)
    return grow_segments(shaping, candidates, settings.smallest_segment, settings.max_segments)


def describe_segments(
    table: Table, shaping: Shaping, structure: Structure, found: Segmentation, settings: Settings
) -> Segments:
    """`found` may be today's own segments or a baseline's."""
    smallest, drivers = settings.smallest_segment, Drivers({})
    measures: dict[str, Measure] = {n: NO_GROUPS for n in METRICS if n.startswith("segments.")}
    if found.count > 1:
        drivers = find_drivers(table, shaping, found.labels, smallest)
        scored = indices(structure.points, found.labels[structure.rows])
        measures |= {
            **{f"segments.{name}": value for name, value in scored.items()},
            "segments.stability": min(found.stability),
            "segments.at_limit": found.at_limit,
            "segments.single_column": int(drivers.hangs_on is not None),
            "segments.restate_column": int(drivers.restates is not None),
        }
    slicer = Slicer(shaping)
    known = None
    if table.labels is not None:
        known = validate(found.labels, table.sample[table.labels], shaping)
    measures |= {
        "segments.count": found.count,
        "segments.smallest_share": float(np.bincount(found.labels).min() / len(found.labels)),
        "slices.stability": slicer.stability,
        **(known.measures if known else {}),
    }
    described = [column for column in table.columns if column.described]
    profiles = profile_segments(
        table.sample, described, found.labels, found.stability, found.numbers
    )
    columns = shaping.features.columns(table)
    profiles = with_names(profiles, table.sample, columns, found.labels, shaping.places)
    profiles = renamed(profiles, dict(found.names)) if found.names else profiles
    return Segments(
        found, profiles, drivers, known and _published(known, found.published), slicer, measures
    )


def _published(validation: External, numbers: Ints) -> External:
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
