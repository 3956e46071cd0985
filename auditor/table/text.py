"""Text cells, which are worked on once for each distinct spelling."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from auditor._utils.arrays import Floats, Ints, Mask

_PADDING = "\0 \t\r\n\u00a0\u202f\u2009\u3000\u200b\ufeff"


def spellings(cells: pa.Array) -> tuple[pa.Array, Ints]:
    """The distinct spellings without their padding, and each cell's place among them.

    A missing cell points past the end.
    """
    coded = cells if pa.types.is_dictionary(cells.type) else pc.dictionary_encode(cells)
    words = pc.utf8_trim(coded.dictionary, _PADDING)
    places = coded.indices.fill_null(len(words)) if coded.null_count else coded.indices
    return (words.fill_null("") if words.null_count else words), places.to_numpy()


def folded(words: pa.Array) -> pa.Array:
    """One form for the spellings of a level, whatever their case, spacing and accents' coding."""
    if not pc.all(pc.string_is_ascii(words)).as_py():
        words = pc.utf8_normalize(words, "NFKD")
    if pc.any(pc.match_substring(words, "  ")).as_py():
        words = pc.replace_substring_regex(words, " +", " ")
    return pc.utf8_lower(words)


def narrowed(words: pa.Array) -> pa.Array:
    """With the full-width digits and signs of East Asian keyboards as ordinary ones."""
    if pc.all(pc.string_is_ascii(words), min_count=0).as_py():
        return words
    is_wide = pc.match_substring_regex(words, r"[\x{ff10}-\x{ff19}]")
    return pc.if_else(is_wide, pc.utf8_normalize(words, "NFKC"), words)


def among(words: pa.Array, wanted: Iterable[str]) -> Mask:
    return mask(pc.is_in(words, pa.array(wanted, pa.string())))


def matches(words: pa.Array, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(words, pattern))


def mask(flags: pa.Array) -> Mask:
    filled = flags.fill_null(False) if flags.null_count else flags
    return np.asarray(filled.to_numpy(zero_copy_only=False))


def floats(cells: pa.Array) -> Floats:
    """Numbers, or plainly written ones, with NaN for blanks."""
    return np.asarray(cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def as_series(text: pa.Array) -> "pd.Series[Any]":
    """Text in the dtype that the installed pandas gives it: `str`, or `object` before pandas 3."""
    series: pd.Series[Any] = text.cast(pa.large_string()).to_pandas()
    return series


def spell_numbers(values: Floats) -> pa.Array:
    """Numbers as a person would type them: 17850, not 17850.0."""
    whole = (np.abs(values) < 2**63) & (values == np.floor(values))
    digits = pa.array(np.where(whole, values, 0).astype(np.int64), mask=~whole).cast(pa.string())
    if (whole | np.isnan(values)).all():
        return digits
    return pc.coalesce(digits, pa.array(values, from_pandas=True).cast(pa.string()))
