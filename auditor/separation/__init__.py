"""The separation test: is there a valley between groups, on rows that had no part in finding it?"""

from auditor.separation.blur import blur_along
from auditor.separation.cells import linked_sides
from auditor.separation.cuts import Cut, View
from auditor.separation.discriminant import ROWS_A_COLUMN, sharpen
from auditor.separation.holdout import (
    FEWEST_ROWS,
    NEARLY_EMPTY,
    Valley,
    find_valley,
    measure_separation,
)
from auditor.separation.necks import has_neck
from auditor.separation.proposals import Proposal, propose, propose_in
from auditor.separation.records import Profile, Separation
from auditor.separation.trials import CHECKED_PROPOSALS, MOST_PROPOSING, least_rows, typical
from auditor.separation.views import MOST_AXES, component_views

__all__ = [
    "CHECKED_PROPOSALS",
    "FEWEST_ROWS",
    "MOST_AXES",
    "MOST_PROPOSING",
    "NEARLY_EMPTY",
    "ROWS_A_COLUMN",
    "Cut",
    "Profile",
    "Proposal",
    "Separation",
    "Valley",
    "View",
    "blur_along",
    "component_views",
    "find_valley",
    "has_neck",
    "least_rows",
    "linked_sides",
    "measure_separation",
    "propose",
    "propose_in",
    "sharpen",
    "typical",
]
