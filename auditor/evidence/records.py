"""What the measuring stages hand on, beside the graph and the partitions."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Undefined:
    """Stands in for a number that has no meaning here."""

    reason: str


Measure = float | Undefined

NO_GROUPS = Undefined("no groups were found")
