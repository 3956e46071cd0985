"""The rows that shape a division, and the numbering of one that they have shaped."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor.features import Design, Features
from auditor.segments.prototypes import Prototypes
from auditor.segments.records import Segmenter
from auditor.separation import typical

#: The smallest segment then has 120 rows by default.
SHAPING_ROWS = 6000


@dataclass(frozen=True)
class Shaping:
    """Independent rows without outliers. The seed has no part in which they are."""

    features: Features

    @property
    def design(self) -> Design:
        return self.features.encoder.design

    @cached_property
    def _chosen(self) -> tuple[Ints, Floats]:
        filled = self.features.filled(SHAPING_ROWS)
        kept = typical(filled)
        return self.features.independent[:SHAPING_ROWS][kept], filled[kept]

    @property
    def places(self) -> Ints:
        """Their positions in the table's sample."""
        return self._chosen[0]

    @property
    def filled(self) -> Floats:
        """The encoded rows without blanks."""
        return self._chosen[1]

    def numbered(self, prototypes: Prototypes) -> tuple[Ints, Segmenter, Ints]:
        """The sample's labels and their segmenter, numbered by falling size, and the label that
        each number had before. Prototypes of a label that no row takes are dropped."""
        labels = prototypes(self.features.matrix)
        sizes = np.bincount(labels)
        before = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        numbers = np.zeros(prototypes.owners.max() + 1, int)
        numbers[before] = np.arange(len(before))
        prototypes = prototypes.keeping(before).renumbered(numbers)
        return numbers[labels], Segmenter(self.features.encoder, prototypes), before
