"""A division of the encoded rows as a nearest-prototype classifier, which is all that is stored."""

from dataclasses import dataclass, replace

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor._utils.geometry import nearest


@dataclass(frozen=True)
class Prototypes:
    """A row belongs to the segment of the prototype that is nearest to it along `axes`."""

    #: Encoded columns by axes.
    axes: Floats
    #: Prototypes by encoded columns. Each is a mean of several rows, never a row itself.
    centres: Floats
    #: The segment of each prototype.
    owners: Ints

    def nearest(self, rows: Floats) -> Ints:
        """Each row's prototype. A blank counts as whatever the prototype has there."""
        points = rows @ self.axes
        places = self.centres @ self.axes
        found = nearest(points, places)
        if (gappy := np.flatnonzero(np.isnan(np.einsum("ij->i", rows)))).size:
            blank = np.isnan(rows[gappy])
            points, blank = np.where(blank, 0, rows[gappy]) @ self.axes, blank.astype(rows.dtype)
            offsets = (
                points + blank @ (centre[:, None] * self.axes) - place
                for centre, place in zip(self.centres, places, strict=True)
            )
            found[gappy] = np.argmin([np.einsum("ij,ij->i", o, o) for o in offsets], axis=0)
        return found

    def __call__(self, rows: Floats) -> Ints:
        return self.owners[self.nearest(rows)]

    def renumbered(self, numbers: Ints) -> "Prototypes":
        """With `numbers[n]` in place of segment n. Segments that get one number are merged."""
        return replace(self, owners=numbers[self.owners])

    def keeping(self, segments: Ints) -> "Prototypes":
        kept = np.isin(self.owners, segments)
        return replace(self, centres=self.centres[kept], owners=self.owners[kept])
