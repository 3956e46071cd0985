"""Settings of the method, which a rule pack or a config file may change."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Settings:
    #: `paper` is the published recipe: binned numbers, the full graph and five clusterers.
    recipe: Literal["default", "paper"] = "default"
    #: Fixed similarity cut-offs. When empty, the highest that keeps the graph connected is used.
    cutoffs: tuple[float, ...] = ()
    #: The least share of the rows that counts as a segment.
    smallest_segment: float = 0.02
