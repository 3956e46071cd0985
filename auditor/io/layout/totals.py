"""Finds the rows of totals. A row is one because it adds up, whatever it is called."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor._utils.arrays import Floats
from auditor.io.cells import is_text
from auditor.io.layout.shapes import Row
from auditor.io.records import Cells

_MEAN = "average|avg|mean|mittelwert|durchschnitt|moyenne|promedio"
_LABEL = (
    r"(?i)(^|[^a-z])((sub|grand)?(totals?|totale|totaux|totaal)|sum|(zwischen)?summe|suma|somme|"
    rf"(ins)?gesamt[a-z]*|razem|overall|count|{_MEAN})([^a-z]|$)|итого|合计|合計"
)
#: A label stands among the first few cells of its row.
LABEL_COLUMNS = 3
#: With more labelled rows than this, "Total" is a level of a category.
MOST_TOTALS = 5_000
#: How far the rounding of its parts may move a sum. A label allows more than bare numbers do.
LABELLED_SLACK, BARE_SLACK = 5e-3, 1e-4
#: A sum of several parts is at least this many times the largest of them.
DWARFS = 1.5


@dataclass(frozen=True)
class _Run:
    """Some rows in summary. Each array has a row for each decimal mark, and a column each."""

    sums: Floats
    counts: Floats
    largest: Floats

    @classmethod
    def of(cls, values: Floats) -> "_Run":
        known = np.nan_to_num(values, nan=0.0, posinf=0.0, neginf=0.0)
        counts = np.isfinite(values).sum(axis=-1).astype(float)
        return cls(known.sum(axis=-1), counts, np.abs(known).max(axis=-1, initial=0))

    def __add__(self, other: "_Run") -> "_Run":
        largest = np.maximum(self.largest, other.largest)
        return _Run(self.sums + other.sums, self.counts + other.counts, largest)


class _Candidate(NamedTuple):
    position: int
    values: Floats
    #: Its first cells, if they call it a total or a mean.
    label: str


def is_labelled(row: Row) -> bool:
    return any(re.search(_LABEL, cell[:200]) for cell in row[:LABEL_COLUMNS])


def dwarfs(row: Row, others: Sequence[Row], numeric: Sequence[int]) -> bool:
    """Whether a row's numbers are far above those of its neighbours, as a total's are."""
    rows = [row, *(other for other in others if len(other) == len(row))]
    places = [place for place in numeric if place < len(row) and row[place].strip()]
    if len(rows) < 3 or not places:
        return False
    cells = pa.array([other[place] for place in places for other in rows], pa.string())
    values = _amounts(cells).reshape(2, len(places), len(rows))
    # Read with the wrong decimal mark, 12.5 is 125, so both readings must agree.
    above = ~(np.abs(values[..., 0]) / DWARFS <= _Run.of(values[..., 1:]).largest)
    return bool(
        3 * (above.all(axis=0) & np.isfinite(values[..., 0]).any(axis=0)).sum() >= len(places)
    )


def find_totals(
    batches: Iterable[Cells], numeric: Sequence[int], suspects: Collection[int]
) -> set[int]:
    """The positions of the rows that add up, among the `suspects` and those labelled as totals.

    A row may sum the rows since the last total, those down to the next, or all of them.
    """
    with np.errstate(all="ignore"):
        candidates, runs = _split(batches, numeric, suspects)
        nothing = _Run.of(np.empty((2, len(numeric), 0)))
        found, whole, since, before = [], sum(runs, nothing), nothing, nothing
        for candidate, run, following in zip(candidates, runs, runs[1:], strict=False):
            since, before = since + run, before + run
            if any(_adds_up(candidate, parts) for parts in (since, before, following, whole)):
                found.append(candidate.position)
                since = nothing
            else:
                record = _Run.of(candidate.values[..., None])
                since, before = since + record, before + record
    # Where most rows so labelled do not add up, the few in between that do are chance.
    return set(found) if 2 * len(found) >= len(candidates) else set(found) & set(suspects)


def _split(
    batches: Iterable[Cells], numeric: Sequence[int], suspects: Collection[int]
) -> tuple[list[_Candidate], list[_Run]]:
    """The candidates, and the runs of rows before, between and after them."""
    candidates: list[_Candidate] = []
    runs, start = [_Run.of(np.empty((2, len(numeric), 0)))], 0
    for cells in batches:
        values = np.stack([_amounts(cells[place]) for place in numeric], axis=1)
        labels: dict[int, str] = {}
        for column in filter(is_text, cells[:LABEL_COLUMNS]):
            named = np.flatnonzero(pc.match_substring_regex(column, _LABEL).fill_null(False))
            if len(candidates) + len(named) <= MOST_TOTALS:
                labels.update(zip(named.tolist(), column.take(named).to_pylist(), strict=True))
        size, done = len(cells[0]), 0
        for row in sorted({*labels, *(s - start for s in suspects if start <= s < start + size)}):
            runs[-1:] = runs[-1] + _Run.of(values[..., done:row]), _Run.of(values[..., :0])
            candidates.append(_Candidate(start + row, values[..., row].copy(), labels.get(row, "")))
            done = row + 1
        runs[-1] += _Run.of(values[..., done:])
        start += size
    return candidates, runs


def _adds_up(candidate: _Candidate, parts: _Run) -> bool:
    values, label = candidate.values, candidate.label
    given = np.isfinite(values) & (values != 0)
    cells = given.any(axis=0).sum()
    slack = LABELLED_SLACK if label else BARE_SLACK
    sums = given & (np.abs(parts.sums - values) <= slack * np.abs(values))
    # The other columns of a total may hold means, rates or a count.
    telling = (sums & (parts.counts > 3) & (np.abs(values) > DWARFS * parts.largest)).any()
    matched = sums.any(axis=0).sum()
    if not label:
        # In a column that doubles from row to row, each value is about the sum of the others.
        steep = matched == 1 and not (sums & (np.abs(values) > 2.5 * parts.largest)).any()
        return bool(telling and 3 * matched >= cells and not steep)
    if re.search(_MEAN, label, re.IGNORECASE):
        means = parts.sums / parts.counts
        sums |= given & np.any([np.isclose(means.round(d), values) for d in range(7)], axis=0)
    sums |= given & (values == parts.counts) & (values > 3) & ("count" in label.lower())
    return bool(telling or 2 * sums.any(axis=0).sum() > cells)


def _amounts(cells: pa.Array) -> Floats:
    """The numbers as read with a decimal point and with a decimal comma; NaN for other cells."""
    if not is_text(cells):
        return np.tile(cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False), (2, 1))
    if pc.all(pc.match_substring_regex(cells, r"^-?\d+(\.(\d\d?|\d{4,}))?$|^$")).as_py():
        return _amounts(pc.if_else(pc.equal(cells, ""), None, cells).cast(pa.float64()))
    bare = pc.replace_substring_regex(
        pc.replace_substring(cells, "(", "-"), r"[\s\xa0'$€£¥%)+]", ""
    )
    readings = []
    for decimal, group in ".,", ",.":
        pattern = rf"^-?(\d+|\d{{1,3}}([{group}]\d{{3}})+)([{decimal}]\d+)?([eE]-?\d+)?$"
        digits = pc.if_else(pc.match_substring_regex(bare, pattern), bare, None)
        digits = pc.replace_substring(pc.replace_substring(digits, group, ""), ",", ".")
        readings.append(digits.cast(pa.float64()).to_numpy(zero_copy_only=False))
    return np.array(readings)
