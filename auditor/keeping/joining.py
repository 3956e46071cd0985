"""Puts beside each row's labels what they are joined back on."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pandas as pd

from auditor._utils.arrays import Ints
from auditor.table import RowKey

ROW, SEGMENT = "row", "segment"
#: The name says what they are wherever the file ends up.
SLICE = "arbitrary_slice"


def joinable(
    parts: Iterable[pd.DataFrame],
    key: RowKey | None,
    row_numbers: Callable[[Ints], Ints],
    *,
    as_text: bool,
) -> Iterator[pd.DataFrame]:
    """Each batch of labels behind the table's key, or else the rows' numbers.

    Both are given for a text file in which some keys will be guarded against spreadsheets.
    """
    keys, done = key.batches() if key else None, 0
    for part in parts:
        if key is None or (as_text and key.needs_guard):
            part.insert(0, ROW, row_numbers(np.arange(done, done + len(part))))
        if key and keys:
            name = f"{key.name}_key" if key.name in (*part.columns, SLICE) else key.name
            part.insert(0, name, pd.Series(pd.arrays.ArrowExtensionArray(next(keys))))
        done += len(part)
        yield part
