"""Cells that SQL cannot read: the database counts each distinct value, and they are read here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from auditor.io import Cells, Expr, Rows, Source, Warehouse, batch_rows
from auditor.table.parsing import shorten_batch
from auditor.table.sampling import SAMPLE_ROWS

#: Up to this many distinct values are an aggregate, no longer than a column of the sample.
MOST_VALUES = SAMPLE_ROWS


@dataclass
class Values:
    """The distinct values of some columns, among the rows that meet a condition."""

    warehouse: Warehouse
    columns: Sequence[Expr]
    names: Sequence[str]
    where: Expr | None = None
    #: Once they have been read, the values and then their counts, unless they are too many.
    few: Cells | None = field(default=None, init=False)
    are_many: bool = field(default=False, init=False)

    def rows(self) -> Rows:
        """Each value as often as the table has it, so that any count on them is the table's."""
        source = Source("values", self.names, self._repeated)
        return Rows.of(source).plain(self.names).view(shorten_batch)

    def _repeated(self) -> Iterator[Cells]:
        for *cells, copies in self._counted():
            ends = np.cumsum(copies.to_numpy())
            step = batch_rows(len(cells), sum(column.nbytes for column in cells) / len(ends))
            for start in range(0, ends[-1], step):
                rows = np.arange(start, min(start + step, ends[-1]))
                places = pa.array(np.searchsorted(ends, rows, side="right"))
                yield [column.take(places) for column in cells]

    def _counted(self) -> Iterator[Cells]:
        if self.few is not None:
            yield self.few
            return
        counted = self.warehouse.stream(self.warehouse.grouped(self.columns, self.where))
        for number, cells in enumerate(counted):
            self.are_many = number > 0 or len(cells[0]) > MOST_VALUES
            self.few = None if self.are_many else cells
            yield cells
