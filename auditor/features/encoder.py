"""Encodes typed rows as a matrix: scaled numbers first, then a block of indicators a category."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from auditor._utils.arrays import Floats, Ints, Mask
from auditor.features.design import Design
from auditor.features.scales import NumberScale, fit_scale
from auditor.features.variables import Variable

#: How far apart two levels lie: as far as the values of an even flag that is scaled like a number.
LEVEL_DISTANCE = 2
#: Indicators over all categories. Past this the rarest levels go without, to bound the work.
MOST_INDICATORS = 1000
#: So do levels under this share: the rows that a cut is sought on would hardly hold two of one.
RAREST_LEVEL = 0.001


@dataclass(frozen=True)
class Encoder:
    variables: tuple[Variable, ...]
    scales: tuple[NumberScale, ...]
    #: The level code that each indicator stands for; 0 for numbers.
    codes: Ints
    design: Design

    def keeping(self, columns: Mask) -> "Encoder":
        """The encoder of these columns alone, which make up whole variables."""
        kept = np.unique(self.design.variable[columns])
        return Encoder(
            tuple(self.variables[at] for at in kept),
            tuple(self.scales[at] for at in kept if at < len(self.scales)),
            self.codes[columns],
            self.design.keeping(columns),
        )

    def __call__(self, frame: pd.DataFrame) -> Floats:
        """Encodes rows around a centre of 0, with NaN across the columns of a blank."""
        design = self.design
        matrix = np.empty((len(design.variable), len(frame)), np.float32)
        for at, variable in enumerate(self.variables):
            values = variable.read(frame)
            if at < design.numbers:
                matrix[at] = self.scales[at](values)
                continue
            block = slice(design.starts[at], design.ends[at])
            is_set = self.codes[block, None] == values
            matrix[block] = (is_set - design.shares[block, None]) * design.steps[block, None]
            matrix[block, np.isnan(values)] = np.nan
        return np.ascontiguousarray(matrix.T)


def fit_encoder(variables: list[Variable], values: Floats) -> Encoder:
    """`values` has one column for each variable, and each holds at least two different values."""
    known = [
        (variable, column[~np.isnan(column)])
        for variable, column in zip(variables, values.T, strict=True)
    ]
    numbers = [pair for pair in known if pair[0].is_number]
    categories = [pair for pair in known if not pair[0].is_number]
    scales = [fit_scale(column, number) for number, column in numbers]
    rows = [(at, 0, scale.step, 0.0) for at, scale in enumerate(scales)]
    counts = [np.bincount(column.astype(int)) for _, column in categories]
    for at, (count, codes) in enumerate(
        zip(counts, _indicated(counts, len(values)), strict=True), len(numbers)
    ):
        height = LEVEL_DISTANCE / np.sqrt(min(len(codes), 2))
        rows += [(at, code, height, count[code] / count.sum()) for code in codes]
    variable, code, steps, shares = map(np.array, zip(*rows, strict=True))
    design = Design(variable, len(numbers), steps.astype(np.float32), shares.astype(np.float32))
    return Encoder(tuple(pair[0] for pair in numbers + categories), tuple(scales), code, design)


def _indicated(counts: Sequence[Ints], rows: int) -> list[Ints]:
    """The levels that get an indicator. A flag needs one, and a lone row's level tells nothing."""
    every = np.sort(np.concatenate([[0], *counts]))[::-1]
    least = max(2, RAREST_LEVEL * rows, every[min(MOST_INDICATORS, len(every) - 1)] + 1)
    return [
        np.flatnonzero(count)[-1:]
        if np.count_nonzero(count) == 2
        else np.union1d(np.flatnonzero(count >= least), np.argsort(-count, kind="stable")[:2])
        for count in counts
    ]
