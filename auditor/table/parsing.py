"""Prepares cells once for the survey and the conversion: parses plain ones, shortens long ones."""

import zlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.io import Batch, is_text
from auditor.table.dates import plain_dates
from auditor.table.numbers import (
    count_codes,
    count_exponents,
    is_whole,
    plain_numbers,
    shows_decimal_point,
    with_points,
)

#: A longer text is prose: no number, date, level or list of answers. Only a vector may be longer.
LONGEST_TEXT = 4_000


def shorten_batch(batch: Batch) -> Batch:
    return Batch(
        batch.start, [_shortened(c) if pa.types.is_string(c.type) else c for c in batch.cells]
    )


def _shortened(cells: pa.Array) -> pa.Array:
    """Long texts as their start and a digest, which is enough to tell them apart."""
    is_long = pc.greater(pc.binary_length(cells), LONGEST_TEXT).fill_null(False)
    if not is_long.true_count:
        return cells
    is_long = pc.and_not(
        is_long, pc.match_substring_regex(cells, r"^[\[{]\s*-?[\d.]").fill_null(False)
    )
    texts = (cells[place].as_py() for place in np.flatnonzero(is_long))
    short = [f"{text[:200]} {len(text)} {zlib.crc32(text.encode()):x}" for text in texts]
    return pc.replace_with_mask(cells, is_long, pa.array(short, pa.string()))


def parse_batch(batch: Batch) -> Batch:
    return Batch(
        batch.start, [_parsed(cells) if is_text(cells) else cells for cells in batch.cells]
    )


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
    if is_whole(cells, values):
        certain = not (count_codes(cells) or count_exponents(cells))
    else:
        certain = shows_decimal_point(cells)
    return pa.array(values) if certain else cells
