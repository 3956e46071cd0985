"""Turns a table's sample into a matrix in which distance means something."""

from auditor.features.artefacts import Examiner
from auditor.features.blanks import fill_blanks
from auditor.features.components import MOST_AXES, shared_axes, shares_anything
from auditor.features.design import Design
from auditor.features.encoder import Encoder
from auditor.features.encoding import Features, encode

__all__ = [
    "MOST_AXES",
    "Design",
    "Encoder",
    "Examiner",
    "Features",
    "encode",
    "fill_blanks",
    "shared_axes",
    "shares_anything",
]
