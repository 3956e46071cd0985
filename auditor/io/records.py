"""What the source stage hands on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import pandas as pd
import pyarrow as pa

#: Some rows, as one Arrow array for each column.
Cells = list[pa.Array]


@dataclass(frozen=True)
class Source:
    name: str
    columns: tuple[str, ...]
    #: Reads every row afresh, in order, a bounded batch at a time.
    read: Callable[[], Iterator[Cells]]
    #: Counts of the rows that are not data, by cause. Complete once `read` has run to its end.
    set_aside: dict[str, int] = field(default_factory=dict)
    #: The separator of a text file, which hints at the decimal mark.
    separator: str | None = None
    #: Whether reading means parsing text, so that the batches are worth keeping.
    parsed: bool = False
    index: pd.Index | None = None
