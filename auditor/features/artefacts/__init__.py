"""Asks of a gap whether it comes from how the table was kept, and not from what the rows are like.

Two questions are put to the gaps of single columns, and again to the cut that the separation test
finds. Did a rule make it? Is it only in a label, such as a date or a code?
"""

from auditor.features.artefacts.evidence import Evidence
from auditor.features.artefacts.screening import judge_cut, screen, thresholded

__all__ = ["Evidence", "judge_cut", "screen", "thresholded"]
