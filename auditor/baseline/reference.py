"""What a result stores of its rows, beside their profiles, for later rows to be set against."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from auditor._utils.arrays import Floats
from auditor.baseline.borders import Border, find_borders
from auditor.baseline.links import Link, find_links
from auditor.keeping import Placed
from auditor.segments import FEWEST_ROWS, Numbers, Profiles
from auditor.table import Kind

#: Other units show in the tails of a skewed amount long before they do in its middle.
PROBABILITIES = np.array([0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95])
QUARTILES = slice(2, 5)


@dataclass(frozen=True)
class Reference:
    #: For each column of numbers, its quantiles at PROBABILITIES: first in all rows, then in each
    #: segment of the profiles. NaN where fewer than FEWEST_ROWS lie beyond one.
    quantiles: Mapping[str, Floats]
    #: The share of each column's cells that are blank.
    blanks: Mapping[str, float]
    borders: tuple[Border, ...] = ()
    links: tuple[Link, ...] = ()


def measure_reference(placed: Placed, profiles: Profiles) -> Reference:
    """Of the columns that the segmenter reads and the profiles describe."""
    numbers = placed.numbers
    parts = [np.ones(len(numbers), bool), *(numbers == s.number for s in profiles.segments)]
    plans = [plan for plan in placed.model.plans if plan.name in profiles.overall]
    amounts = {p.name: placed.frame[p.name].to_numpy(float) for p in plans if p.kind is Kind.NUMBER}
    blanks = placed.frame[[plan.name for plan in plans]].isna().mean()
    return Reference(
        {name: np.array([_quantiles(v[part]) for part in parts]) for name, v in amounts.items()},
        {str(name): float(share) for name, share in blanks.items()},
        find_borders(placed),
        find_links(placed),
    )


def reference_from_profiles(
    profiles: Profiles, blanks: Mapping[str, float], numbers: Sequence[str]
) -> Reference:
    """For a result that stores none: the quartiles of these columns of numbers."""
    parts = [profiles.overall, *(segment.columns for segment in profiles.segments)]
    quantiles = {name: np.full((len(parts), len(PROBABILITIES)), np.nan) for name in numbers}
    for name, rows in quantiles.items():
        for row, part in zip(rows, parts, strict=True):
            if isinstance(summary := part.get(name), Numbers):
                row[QUARTILES] = summary.quartiles
    return Reference(quantiles, blanks)


def reference_document(reference: Reference) -> dict[str, Any]:
    return {
        "quantiles": reference.quantiles,
        "blanks": reference.blanks,
        "borders": [
            {"segments": b.segments, "distances": b.distances, "rows": b.rows, "between": b.between}
            for b in reference.borders
        ],
        "links": [
            {"columns": link.columns, "correlation": link.correlation, "noise": link.noise}
            for link in reference.links
        ],
    }


def read_reference(stored: Mapping[str, Any], segments: int) -> Reference:
    shape = 1 + segments, len(PROBABILITIES)
    borders = (
        Border(
            (int(a), int(b)), (float(x), float(y)), max(int(each["rows"]), 1), int(each["between"])
        )
        for each in stored["borders"]
        for (a, b), (x, y) in [(each["segments"], each["distances"])]
    )
    links = (
        Link((int(a), int(b)), float(each["correlation"]), float(each["noise"]))
        for each in stored["links"]
        for a, b in [each["columns"]]
    )
    return Reference(
        {name: np.array(rows, float).reshape(shape) for name, rows in stored["quantiles"].items()},
        {name: float(share) for name, share in stored["blanks"].items()},
        tuple(borders),
        tuple(links),
    )


def _quantiles(values: Floats) -> Floats:
    known = values[~np.isnan(values)]
    shown = np.minimum(PROBABILITIES, 1 - PROBABILITIES) * len(known) >= FEWEST_ROWS
    found = np.full(len(PROBABILITIES), math.nan)
    if shown.any():
        found[shown] = np.quantile(known, PROBABILITIES[shown])
    return found
