"""Settings of the method, which a rule pack or a config file may change."""

from dataclasses import dataclass
from typing import Literal

from auditor.errors import InputError

#: More slices than this are no longer tiers that anyone could act on, and take long to find.
MOST_SLICES = 100
#: In place of a number of slices: as many as come back best.
AUTO = "auto"


@dataclass(frozen=True)
class Settings:
    #: `paper` is the published recipe: binned numbers, the full graph and five clusterers.
    recipe: Literal["default", "paper"] = "default"
    #: Fixed similarity cut-offs. When empty, the highest that keeps the graph connected is used.
    cutoffs: tuple[float, ...] = ()
    #: The least share of the rows that counts as a segment.
    smallest_segment: float = 0.02
    #: More segments than this are merged up their tree.
    max_segments: int | None = None

    def __post_init__(self) -> None:
        if self.recipe not in ("default", "paper"):
            raise InputError(f"The recipe must be 'default' or 'paper', not {self.recipe!r}.")
        for cutoff in self.cutoffs:
            if not 0 <= cutoff <= 1:
                raise InputError(f"A cut-off is a similarity from 0 to 1, not {cutoff}.")
        if not 0 < self.smallest_segment < 0.5:
            raise InputError(
                "The smallest segment is a share of the rows above 0 and below 0.5, "
                f"such as 0.05 for 5%, not {self.smallest_segment}."
            )
        if self.max_segments is not None and self.max_segments < 2:
            raise InputError(f"The most segments must be 2 or more, not {self.max_segments}.")
