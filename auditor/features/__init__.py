"""Turns a table's sample into a matrix in which distance means something."""

from auditor.features.blanks import MOST_DONORS, fill_blanks
from auditor.features.encoder import Design
from auditor.features.encoding import Encoded, encodings, telling_columns

__all__ = ["MOST_DONORS", "Design", "Encoded", "encodings", "fill_blanks", "telling_columns"]
