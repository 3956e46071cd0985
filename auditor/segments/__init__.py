"""The recommended segments, and arbitrary slices where there are none."""

from auditor.segments.finding import describe, divide, published
from auditor.segments.labelling import Labeller
from auditor.segments.profiles import FEWEST_ROWS, Description, Levels, Numbers, Profiles, Segment
from auditor.segments.records import Drivers

__all__ = [
    "FEWEST_ROWS",
    "Description",
    "Drivers",
    "Labeller",
    "Levels",
    "Numbers",
    "Profiles",
    "Segment",
    "describe",
    "divide",
    "published",
]
