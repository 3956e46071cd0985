"""The recommended segments, and arbitrary slices where there are none."""

from auditor.segments.finding import Segments, find_segments, published
from auditor.segments.labelling import Labeller
from auditor.segments.profiles import FEWEST_ROWS, Description, Levels, Numbers, Profiles, Segment
from auditor.segments.records import Drivers, Level

__all__ = [
    "FEWEST_ROWS",
    "Description",
    "Drivers",
    "Labeller",
    "Level",
    "Levels",
    "Numbers",
    "Profiles",
    "Segment",
    "Segments",
    "find_segments",
    "published",
]
