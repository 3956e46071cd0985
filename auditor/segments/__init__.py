"""The recommended segments, and arbitrary slices where there are none."""

from auditor.segments.finding import Segments, describe_segments, find_segments
from auditor.segments.profiles import (
    FEWEST_ROWS,
    Description,
    Levels,
    Numbers,
    Profiles,
    Segment,
    profile_segments,
)
from auditor.segments.prototypes import Prototypes
from auditor.segments.records import Drivers, Level, Segmentation, Segmenter
from auditor.segments.shaping import Shaping
from auditor.segments.slices import Slicer

__all__ = [
    "FEWEST_ROWS",
    "Description",
    "Drivers",
    "Level",
    "Levels",
    "Numbers",
    "Profiles",
    "Prototypes",
    "Segment",
    "Segmentation",
    "Segmenter",
    "Segments",
    "Shaping",
    "Slicer",
    "describe_segments",
    "find_segments",
    "profile_segments",
]
