"""The separation test: is there a valley between groups, on rows that had no part in finding it?"""

from auditor.separation.classes import class_gaps
from auditor.separation.cuts import Cut, View
from auditor.separation.finding import Valley, find_valley
from auditor.separation.holdout import measure_separation
from auditor.separation.proposals import Proposal, propose, propose_between
from auditor.separation.records import Profile, Separation
from auditor.separation.ridges import has_ridge
from auditor.separation.sharpening import discriminant
from auditor.separation.trials import least_rows, typical
from auditor.separation.views import component_views

__all__ = [
    "Cut",
    "Profile",
    "Proposal",
    "Separation",
    "Valley",
    "View",
    "class_gaps",
    "component_views",
    "discriminant",
    "find_valley",
    "has_ridge",
    "least_rows",
    "measure_separation",
    "propose",
    "propose_between",
    "typical",
]
