"""Puts today's sample in the baseline's segments."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from auditor._utils.arrays import Floats, Ints
from auditor.baseline.likeness import likeliest_segments
from auditor.baseline.reading import Baseline
from auditor.keeping import Placed
from auditor.table import IGNORED, LEVELLED, PROFILED, UNCHOSEN, Kind, Table

LEFT_OUT = (IGNORED, PROFILED, UNCHOSEN)


@dataclass(frozen=True)
class Placing:
    #: The baseline's columns that today's table has, typed as they were then.
    frame: pd.DataFrame
    #: Each row's segment, by its number.
    numbers: Ints
    #: Each row's distance from that segment, as a multiple of the segment's reach.
    remoteness: Floats
    #: None for a baseline without a segmenter.
    placed: Placed | None


def place(baseline: Baseline, table: Table) -> Placing:
    """A column that is missing, or that the user now leaves out, counts as blank."""
    ignored = {c.name for c in table.columns if c.reason in LEFT_OUT or c.name == table.labels}
    if baseline.segmenter is None:
        return _by_profiles(baseline, table, ignored)
    extract, plans = table.origin.at_hand, baseline.segmenter.plans
    absent = {plan.source for plan in plans if extract.find(plan.source) in (None, *ignored)}
    placed = baseline.segmenter.place(extract.rows_at(table.origin.positions, plans, absent))
    frame = placed.frame[[plan.name for plan in plans if plan.source not in absent]]
    return Placing(frame, placed.numbers, placed.remoteness, placed)


def _by_profiles(baseline: Baseline, table: Table, ignored: set[str]) -> Placing:
    """Nothing is known of how the baseline's rows were typed, so today's typing has to do."""
    kinds = {column.name: column.kind for column in table.columns if column.name not in ignored}
    names = [
        name
        for name, kind in baseline.used.items()
        if name in baseline.profiles.overall
        and (
            kinds.get(name) in LEVELLED
            if kind in LEVELLED
            else kinds.get(name) is kind is Kind.NUMBER
        )
    ]
    places, remoteness = likeliest_segments(table.sample[names], baseline.profiles)
    numbers = np.array([segment.number for segment in baseline.profiles.segments])
    return Placing(table.sample[names], numbers[places], remoteness, None)
