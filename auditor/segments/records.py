"""What the segment stage hands on."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from auditor._utils.arrays import Ints
from auditor.features import Encoder
from auditor.segments.prototypes import Prototypes


@dataclass(frozen=True)
class Segmenter:
    """Labels any rows that are typed like the audited sample. It holds none of those rows."""

    encoder: Encoder
    prototypes: Prototypes

    def __call__(self, frame: pd.DataFrame) -> Ints:
        return self.prototypes(self.encoder(frame))


@dataclass(frozen=True)
class Level:
    """One level of the tree of segments."""

    #: For each of its branches, the segments that it holds.
    branches: tuple[tuple[int, ...], ...]
    #: The stability of the least stable branch.
    stability: float


@dataclass(frozen=True)
class Segmentation:
    """A division of the rows, numbered from 0 by falling size."""

    #: One label for each row of the table's sample.
    labels: Ints
    #: Each segment's mean Jaccard similarity to its match when the search is run on other rows.
    stability: tuple[float, ...]
    #: None for a single segment.
    segmenter: Segmenter | None = None
    #: From two branches to one for each segment. Slices have no tree.
    tree: tuple[Level, ...] = ()
    #: How slices were cut, such as k-means; None for segments.
    method: str | None = None
    #: The numbers that a baseline has handed on to the segments, and its names for those numbers.
    numbers: tuple[int, ...] = ()
    names: tuple[tuple[int, str], ...] = ()
    #: The share of the rows in parts that the smallest segment kept from being split again.
    at_limit: float = 0.0

    @classmethod
    def whole(cls, rows: int) -> Self:
        """A single segment, for a sample of this many rows."""
        return cls(np.zeros(rows, int), (1.0,))

    @property
    def count(self) -> int:
        return len(self.stability)

    @property
    def published(self) -> Ints:
        """The number under which the outputs show each label."""
        return np.array(self.numbers or range(self.count))


@dataclass(frozen=True)
class Drivers:
    """Which columns carry the structure."""

    #: The share of each used column's variation that lies between segments, highest first.
    strengths: dict[str, float]
    #: The column without which no valley remains, if there is one.
    hangs_on: str | None = None
    #: The column whose levels alone give every row's segment, if there is one.
    restates: str | None = None
