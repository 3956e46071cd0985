"""Columns whose cells are lists of numbers, such as embeddings, stored as lists or as text."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from auditor.io import as_text, is_number_list, is_text
from auditor.table.text import matches

_NUMBER = r"-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
#: As JSON, pgvector, PostgreSQL's arrays and NumPy write them.
_WRITTEN = rf"^[\[{{]\s*{_NUMBER}((\s*,\s*|\s+){_NUMBER})*\s*[\]}}]$"


def as_matrix(column: "pd.Series[Any]") -> NDArray[np.float32]:
    """A column of `Kind.VECTOR` as an array with a row for each cell. A blank is a row of NaN."""
    cells = pa.array(column)
    return matrix_of(cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells)


def matrix_of(cells: pa.Array) -> NDArray[np.float32]:
    """As `as_matrix`, for the cells that `read_vectors` gives."""
    known = cells.flatten().to_numpy(zero_copy_only=False).reshape(-1, cells.type.list_size)
    if not cells.null_count:
        return np.asarray(known)
    matrix = np.full((len(cells), cells.type.list_size), np.nan, np.float32)
    matrix[np.asarray(cells.is_valid())] = known
    return matrix


def vector_lengths(cells: pa.Array) -> Counter[int]:
    """How many cells are lists of numbers of each length. An empty list is a blank."""
    if is_number_list(cells):
        lengths = pc.list_value_length(cells)
    elif is_text(cells) and _may_be_written(cells):
        lengths = pc.list_value_length(_parts(cells))
    else:
        return Counter()
    return Counter(filter(None, lengths.to_pylist()))


def read_vectors(cells: pa.Array, length: int) -> pa.Array:
    """Fixed-size lists of float32. Any other length, or a number that is not finite, is a blank."""
    if not is_number_list(cells):
        cells = _parts(cells)
    fits = np.array(pc.equal(pc.list_value_length(cells), length).fill_null(False))
    numbers = (cells if fits.all() else cells.filter(fits)).flatten().cast(pa.float32(), safe=False)
    matrix = np.full((len(cells), length), np.nan, np.float32)
    matrix[fits] = numbers.to_numpy(zero_copy_only=False).reshape(-1, length)
    blank = ~np.isfinite(matrix).all(axis=1)
    return pa.FixedSizeListArray.from_arrays(matrix.ravel(), length, mask=pa.array(blank))


def spelled(cells: pa.Array) -> pa.Array:
    """Lists of numbers as text, for a column that holds no vectors. Other cells as they are."""
    return as_text(cells.to_pylist()) if is_number_list(cells) else cells


def _may_be_written(cells: pa.Array) -> bool:
    text = cells.dictionary if pa.types.is_dictionary(cells.type) else cells
    opens = pc.or_(pc.starts_with(text, "["), pc.starts_with(text, "{"))
    return bool(opens.true_count)


def _parts(cells: pa.Array) -> pa.Array:
    """The numbers in each cell as a list of texts; null for any other cell."""
    text = cells.cast(pa.string())
    inner = pc.ascii_trim(pc.if_else(matches(text, _WRITTEN), text, None), "[]{} \t\r\n")
    return pc.ascii_split_whitespace(pc.replace_substring(inner, ",", " "))
