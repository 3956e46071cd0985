"""Converted cells as the pandas frames that later stages read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from auditor._utils.arrays import Floats, Ints
from auditor.io import Cells
from auditor.table.kinds import LEVELLED, Plan, spell_values
from auditor.table.placeholders import LARGEST
from auditor.table.records import Kind
from auditor.table.text import as_series, folded, spellings
from auditor.table.ticks import has_answer


def to_frame(plans: Sequence[Plan], cells: Cells) -> pd.DataFrame:
    columns = {plan.name: _column(plan, column) for plan, column in zip(plans, cells, strict=True)}
    return pd.DataFrame(columns)


def real_values(plan: Plan, cells: pa.Array) -> Floats:
    """A column's numbers, with infinities and placeholder codes as blanks."""
    values: Floats = cells.to_numpy()
    unreal = np.abs(values) > LARGEST
    for code in plan.placeholders:
        unreal |= values == code
    return np.where(unreal, np.nan, values) if unreal.any() else values


def level_codes(plan: Plan, cells: pa.Array) -> tuple[Ints, list[str]]:
    """Each cell's level (-1 for a blank), and the levels: the plan's, then any it lacks."""
    if plan.answer:
        return has_answer(cells, plan.answer.separator, plan.answer.text), list(plan.levels)
    if plan.tick_box:
        return np.asarray(~np.asarray(cells.is_null(nan_is_null=True)), np.int64), list(plan.levels)
    if plan.conversion.form == "text":
        words, places = spellings(cells)
    else:
        places, distinct = pd.factorize(real_values(plan, cells))
        words = spell_values(distinct, plan.conversion)
    keys = folded(words)
    known = folded(pa.array(plan.levels, pa.string()))
    codes = np.append(pc.index_in(keys, known).fill_null(-1).to_numpy(), -1)
    levels = list(plan.levels)
    if (codes[:-1] < 0).any():
        present = np.zeros(len(codes), bool)
        present[places] = True
        added: dict[str, int] = {}
        for place in np.flatnonzero((present & (codes < 0))[:-1]):
            codes[place] = added.setdefault(keys[place].as_py(), len(levels))
            if codes[place] == len(levels):
                levels.append(words[place].as_py())
    return codes[places], levels


def _column(plan: Plan, cells: pa.Array) -> Any:
    if plan.kind is Kind.NUMBER:
        return real_values(plan, cells)
    if plan.kind is Kind.DATE:
        return real_values(plan, cells).astype("datetime64[us]")
    if plan.kind in LEVELLED or plan.kind is Kind.CONSTANT:
        codes, levels = level_codes(plan, cells)
        words = pa.array(levels, pa.string())
        if plan.kind is Kind.CONSTANT:
            return as_series(words.take(pa.array(codes, mask=codes < 0)))
        dtype = pd.CategoricalDtype(pd.Index(as_series(words)), plan.kind is Kind.ORDERED)
        return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)
    if plan.kind is Kind.VECTOR:
        return pd.arrays.ArrowExtensionArray(cells)
    if plan.conversion.form != "text":
        cells = spell_values(real_values(plan, cells), plan.conversion)
    return as_series(cells)
