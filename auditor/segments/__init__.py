"""The recommended segments, and arbitrary slices where there are none."""

from auditor.segments.finding import Segments, describe_segments, find_segments
from auditor.segments.own_names import with_own_names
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
from auditor.segments.slicing import Direction, Slicing, describe_slices
from auditor.segments.traits import Trait, strongest, traits_of

__all__ = [
    "FEWEST_ROWS",
    "Description",
    "Direction",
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
    "Slicing",
    "Trait",
    "describe_segments",
    "describe_slices",
    "find_segments",
    "profile_segments",
    "strongest",
    "traits_of",
    "with_own_names",
]
