"""What the segment stage hands on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from auditor._utils.arrays import Ints


@dataclass(frozen=True)
class Segmentation:
    """A division of the rows, numbered from 0 by falling size."""

    #: One label for each row of the table's sample.
    labels: Ints
    #: Each segment's mean Jaccard similarity to its best match under resampling.
    stability: tuple[float, ...]
    #: Labels any rows that are typed like the sample.
    assign: Callable[[pd.DataFrame], Ints]

    @classmethod
    def whole(cls, rows: int) -> Self:
        """A single segment, for a sample of this many rows."""
        return cls(np.zeros(rows, int), (1.0,), lambda frame: np.zeros(len(frame), int))

    @property
    def count(self) -> int:
        return len(self.stability)


@dataclass(frozen=True)
class Drivers:
    """Which columns carry the structure."""

    #: The share of each used column's variation that lies between segments, highest first.
    strengths: dict[str, float]
    #: The column without which no valley remains, if there is one.
    hangs_on: str | None
