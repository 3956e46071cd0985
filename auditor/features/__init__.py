"""Turns a table's sample into a matrix in which distance means something."""

from auditor.features.blanks import fill_blanks
from auditor.features.components import MOST_AXES, shared_axes
from auditor.features.cycles import Cycle
from auditor.features.design import Design
from auditor.features.encoder import Encoder
from auditor.features.encoding import Features, encode
from auditor.features.scales import NumberScale
from auditor.features.variables import Variable

__all__ = [
    "MOST_AXES",
    "Cycle",
    "Design",
    "Encoder",
    "Features",
    "NumberScale",
    "Variable",
    "encode",
    "fill_blanks",
    "shared_axes",
]
