"""Parses the plain cells of a text file once, for the survey and the conversion to share."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.io import Batch
from auditor.table.dates import plain_dates
from auditor.table.numbers import (
    count_codes,
    is_whole,
    plain_numbers,
    shows_decimal_point,
    with_points,
)


def parse_batch(batch: Batch) -> Batch:
    return Batch(batch.start, [_parsed(cells) for cells in batch.cells])


def _parsed(cells: pa.Array) -> pa.Array:
    """Numbers or dates where no other reading is possible, and otherwise still text."""
    values = plain_numbers(cells)
    if values is None:
        dates = plain_dates(cells)
        if dates is None:
            # Decimal commas stay as written, for the survey to see the mark.
            return pc.dictionary_encode(cells) if with_points(cells) is None else cells
        return pa.array(dates.astype("datetime64[us]"), from_pandas=True)
    if np.isnan(values).all():
        return cells
    certain = not count_codes(cells) if is_whole(cells, values) else shows_decimal_point(cells)
    return pa.array(values) if certain else cells
