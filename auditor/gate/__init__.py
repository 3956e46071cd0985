"""The outcome of each rule, and the verdict that they give."""

from auditor.gate.evaluation import Gate
from auditor.gate.outcomes import Outcome, Status
from auditor.gate.verdict import GROUP_EVIDENCE, REPRODUCIBLE_SLICES, Cause, Decision, Verdict

__all__ = [
    "GROUP_EVIDENCE",
    "REPRODUCIBLE_SLICES",
    "Cause",
    "Decision",
    "Gate",
    "Outcome",
    "Status",
    "Verdict",
]
