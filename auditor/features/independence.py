"""Chooses the rows that count as evidence: one for each entity, set of copies or period."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.text import listing
from auditor.errors import InputError
from auditor.features.copies import without_copies
from auditor.features.dependence import Ranked
from auditor.features.entities import find_entities, firsts, key_values, thin_series
from auditor.features.variables import Selection
from auditor.table import Kind, Table, as_matrix

#: A row with fewer values than this share, or than three, gets a segment but gives no evidence.
FEWEST_KNOWN = 0.2
COPIES = "copies of a row"


class Independent(NamedTuple):
    #: Positions in the sample, in an order that is as good as random.
    rows: Ints
    #: What the rows of one entity or stretch have in common; None if the table has neither.
    entity: str | None
    has_copies: bool

    @property
    def how(self) -> str | None:
        return self.entity or (COPIES if self.has_copies else None)


def independent_rows(
    table: Table, used: Selection, keys: Mapping[str, Floats], heard: Mask
) -> Independent:
    """Only the `heard` variables say which rows are alike. Any date may serve as a clock."""
    order = shuffled(table.sample, used.only(heard))
    names, values, is_number = used.beside(keys)
    values, kept = values[order], used.values[order][:, heard]
    is_key = np.arange(len(names)) >= len(heard)
    is_trait = np.r_[heard, np.zeros(len(keys), bool)]
    rows: Ints = np.arange(len(values))
    entity, ranked = None, Ranked.of(values, is_number)
    if table.entity is not None:
        entity = f"rows with the same {table.entity}"
        rows = firsts(key_values(table.sample[table.entity])[order, None])
    elif (naming := find_entities(ranked, is_key, is_trait)) is not None:
        at = naming[0]
        entity = f"rows with the same {listing((names[n] for n in naming), longest=3)}"
        rows = firsts(values[:, naming])
        # A row without its key may be any entity's, unless having none is the usual thing.
        keyless = np.isnan(values[:, at])
        rows = rows if is_key[at] and keyless.mean() > 0.5 else rows[~keyless[rows]]
    originals = rows[without_copies(kept[rows], used.is_number[heard])]
    has_copies, rows = len(originals) < len(rows), originals
    ranked = replace(ranked, values=ranked.values[rows])
    counters = is_key & (ranked.distinct >= 0.9 * len(values))
    measured = np.flatnonzero(used.are(Kind.NUMBER) & heard)
    for clock in np.flatnonzero(np.r_[used.are(Kind.DATE), counters[is_key]]).tolist():
        if (spaced := thin_series(ranked, clock, measured)) is not None:
            entity, rows = f"rows close in {names[clock]}", rows[spaced]
            break
    chosen = Independent(order[rows[_telling_rows(kept[rows])]], entity, has_copies)
    if len(chosen.rows) < 2:
        raise InputError(
            f"The table has too few rows to compare once {chosen.how or 'blank rows'} count as one."
        )
    return chosen


def shuffled(sample: pd.DataFrame, used: Selection) -> Ints:
    """An order of the rows that is as good as random, and that the seed has no part in.

    The rows are sorted from the first column to the last and then dealt, so a column that is
    appended to the table hardly changes it.
    """
    cells = np.column_stack(
        [
            pd.util.hash_pandas_object(column, index=False)
            for _, column in _cells(sample, used).items()
        ]
    )
    ordered = np.argsort(cells.view(f"V{cells[0].nbytes}")[:, 0], kind="stable")
    return np.random.default_rng(0).permutation(ordered)


def by_content(sample: pd.DataFrame, used: Selection) -> Ints:
    """Another such order, which keeps the rows in sequence when others come or go."""
    hashes = pd.util.hash_pandas_object(_cells(sample, used), index=False)
    # Copies of a row are told apart by their count, or they would all come together.
    counts = hashes.groupby(hashes).cumcount().to_numpy(np.uint64)
    return np.argsort(pd.util.hash_array(hashes.to_numpy() + counts))


def _cells(sample: pd.DataFrame, used: Selection) -> pd.DataFrame:
    columns = {
        name: _as_bytes(sample[name]) if variable.kind is Kind.VECTOR else sample[name].array
        for variable in {each.name: each for each in used.variables}.values()
        for name in variable.columns
    }
    return pd.DataFrame(columns)


def _as_bytes(vectors: pd.Series) -> np.ndarray:
    return np.array([row.tobytes() for row in as_matrix(vectors)], object)


def _telling_rows(values: Floats) -> Mask:
    """The rows that have enough values of their own to count as evidence."""
    known, width = (~np.isnan(values)).sum(axis=1), values.shape[1]
    least = max(FEWEST_KNOWN * width, min(3, width / 2))
    telling: Mask = known >= min(least, float(np.median(known)))
    return telling
