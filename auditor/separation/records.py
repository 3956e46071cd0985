"""What the separation test hands on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Profile:
    """Rows counted along one cut: the picture of the valley, or of its absence."""

    edges: tuple[float, ...]
    counts: tuple[int, ...]
    #: Where the left, middle and right windows start and end, on the scale of `edges`.
    windows: tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Separation:
    p_value: float
    #: 1 - middle / thinner side, from 0 (no valley) to 1 (an empty gap).
    depth: float
    #: The evidence from each split of the rows, as normal scores.
    scores: tuple[float, ...]
    #: Independent rows: one for each entity.
    rows: int
    #: The rows that a clean gap needs in order to show; more than `rows` means inconclusive.
    rows_needed: int
    profile: Profile | None
