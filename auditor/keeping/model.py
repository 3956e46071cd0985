"""All that it takes to put any row in its segment. It holds no row, and no private level."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.geometry import BLOCK_CELLS
from auditor.keeping.levels import recognised
from auditor.keeping.rules import Rules
from auditor.segments import Segmenter
from auditor.table import LEVELLED, Plan

#: A row is unlike any segment from this many times the reach of its own. Of fresh rows from the
#: audited population, one in a few hundred is.
UNLIKE = 1.25


@dataclass(frozen=True, eq=False)
class Model:
    #: How each column is read. Here and in the segmenter, private and rare levels are digests.
    plans: tuple[Plan, ...]
    #: What those digests are salted with.
    salt: str
    #: The columns that a file of labels may join on, the best first.
    keys: tuple[str, ...]
    #: Its prototypes are owned by the segments' published numbers.
    segmenter: Segmenter
    #: For each encoded column, one over its spread within segments.
    weights: Floats
    #: For each prototype, the distance within which nearly all the rows of its segment lay.
    reach: Floats
    #: None where SQL can test none of the columns that set the segments apart.
    rules: Rules | None

    @property
    def numbers(self) -> list[int]:
        return [int(number) for number in np.unique(self.segmenter.prototypes.owners)]

    @property
    def count(self) -> int:
        return len(self.numbers)

    def place(self, frame: pd.DataFrame) -> "Placed":
        """`frame` is typed by `plans`, or by the plans of the audited table."""
        columns, unseen = {}, {}
        for plan in self.plans:
            columns[plan.name] = frame[plan.name]
            if plan.kind in LEVELLED:
                columns[plan.name], cells = recognised(frame[plan.name], plan.levels, self.salt)
                if cells.any():
                    unseen[plan.name] = cells
        matrix = self.segmenter.encoder(pd.DataFrame(columns, copy=False))
        return Placed(self, frame, matrix, self.segmenter.prototypes.nearest(matrix), unseen)


@dataclass(frozen=True, eq=False)
class Placed:
    """Rows that have been through a model."""

    model: Model
    frame: pd.DataFrame
    #: The encoded rows, with NaN for blanks.
    matrix: Floats
    #: Each row's prototype.
    nearest: Ints
    #: The cells with a level that the audit did not see, for each column that has any.
    unseen: Mapping[str, Mask]

    @property
    def numbers(self) -> Ints:
        """Each row's segment."""
        return self.model.segmenter.prototypes.owners[self.nearest]

    @property
    def remoteness(self) -> Floats:
        """Each row's distance from its prototype, as a multiple of the reach there."""
        model, centres = self.model, self.model.segmenter.prototypes.centres
        distance = distances(self.matrix, centres, self.nearest, model.weights)
        return np.asarray(distance / model.reach[self.nearest])

    @property
    def unlike(self) -> Mask:
        return self.remoteness > UNLIKE


def distances(matrix: Floats, centres: Floats, nearest: Ints, weights: Floats) -> Floats:
    """The root mean square of each row's known, weighted offsets from its centre; infinite for a
    row of blanks."""
    squares = np.empty(len(matrix), np.float32)
    step = max(1, BLOCK_CELLS // matrix.shape[1])
    for start in range(0, len(matrix), step):
        block = slice(start, start + step)
        offsets = np.square(matrix[block] - centres[nearest[block]])
        known = np.full(len(offsets), matrix.shape[1])
        if (blank := np.isnan(offsets)).any():
            offsets[blank] = 0
            known -= np.count_nonzero(blank, axis=1)
        squares[block] = np.where(known, offsets @ np.square(weights) / known.clip(min=1), np.inf)
    return np.sqrt(squares)
