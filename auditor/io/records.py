"""What the source stage hands on."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from auditor._utils.arrays import Ints
from auditor._utils.names import unique_names

#: Some rows, as one Arrow array for each column.
Cells = list[pa.Array]


@dataclass
class SetAside:
    """The rows of a file that are not data. Complete once the file has been read to its end."""

    #: How many there are, by cause.
    counts: Mapping[str, int] = field(default_factory=dict)
    #: For each one below the header, how many rows of data come before it.
    gaps: Ints = field(default_factory=lambda: np.empty(0, np.int64))

    def row_numbers(self, positions: Ints) -> Ints:
        """Which row below the header, from 1, holds the data at each position, from 0."""
        return positions + 1 + np.searchsorted(self.gaps, positions, side="right")


@dataclass(frozen=True)
class Source:
    name: str
    #: The columns' names as the source has them, which may be missing or repeated.
    names: Sequence[object]
    #: Reads every row afresh, in order, a bounded batch at a time.
    read: Callable[[], Iterator[Cells]]
    set_aside: SetAside = field(default_factory=SetAside)
    #: The separator of a text file, which hints at the decimal mark.
    separator: str | None = None
    #: Whether reading means parsing text, so that the batches are worth keeping.
    parsed: bool = False
    #: Whether the format gives each column a type, as Parquet does and CSV does not.
    typed: bool = True
    #: The caller's pandas frame, if that is what the source is.
    frame: pd.DataFrame | None = None
    #: The pandas dtypes that a Parquet file records for its columns.
    dtypes: Mapping[str, str] = field(default_factory=dict)
    #: Kinds that the source itself declares, as --kind would: an index is a key.
    kinds: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    #: Raises InputError if a file has been written to since it was opened.
    require_unchanged: Callable[[], None] = lambda: None

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The names, made unique and safe to print."""
        return unique_names(self.names)
