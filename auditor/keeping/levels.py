"""Stores the levels that no output may show as digests, and recognises them again in new rows."""

import hashlib
from collections.abc import Container, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa

from auditor._utils.arrays import Mask
from auditor.table import folded

#: 48 bits keep the 2,000 levels that a column may have apart, but for one time in 100 million.
DIGITS = 12


def concealed(levels: Sequence[str], shown: Container[str], salt: str) -> dict[str, str]:
    """What is stored for each level: itself if it is shown, and otherwise its digest."""
    hidden = [level for level in levels if level not in shown]
    digests = {level: _digest(key, salt) for level, key in zip(hidden, _keys(hidden), strict=True)}
    return {level: digests.get(level, level) for level in levels}


def recognised(column: pd.Series, stored: tuple[str, ...], salt: str) -> tuple[pd.Series, Mask]:
    """The column with its levels spelt as they are stored, and its cells with any other level.

    Those become blanks, since nothing is known of them.
    """
    places, dtype = _lookup(stored)
    found = [
        places[key] if key in places else places.get(_digest(key, salt), -1)
        for key in _keys(column.cat.categories.tolist())
    ]
    before = column.cat.codes.to_numpy()
    codes = np.array([*found, -1], np.int16)[before]
    levels = pd.Categorical.from_codes(codes, dtype=dtype, validate=False)
    return pd.Series(levels, index=column.index), (codes < 0) & (before >= 0)


@lru_cache(maxsize=256)
def _lookup(stored: tuple[str, ...]) -> tuple[dict[str, int], pd.CategoricalDtype]:
    places = {key: place for place, key in enumerate(_keys(stored))}
    return places, pd.CategoricalDtype(list(stored))


def _keys(levels: Sequence[str]) -> list[str]:
    return list(folded(pa.array(levels, pa.string())).to_pylist()) if levels else []


def _digest(key: str, salt: str) -> str:
    return "#" + hashlib.sha256(f"{salt}:{key}".encode()).hexdigest()[:DIGITS]
