"""Segments that outlive their audit: stored as plain data, given to new rows, and put in SQL."""

from auditor.keeping.assigning import (
    UNLIKE_ANY,
    UNREADABLE,
    UNSEEN,
    Assigner,
    Tally,
    assigned_batches,
    assigned_frame,
    open_extract,
)
from auditor.keeping.fitting import keep, keep_slices
from auditor.keeping.labelling import Labeller
from auditor.keeping.model import UNLIKE, Model, Placed
from auditor.keeping.phrasing import fidelity_sentence, rules_in_words
from auditor.keeping.storing import model_document, read_model

__all__ = [
    "UNLIKE",
    "UNLIKE_ANY",
    "UNREADABLE",
    "UNSEEN",
    "Assigner",
    "Labeller",
    "Model",
    "Placed",
    "Tally",
    "assigned_batches",
    "assigned_frame",
    "fidelity_sentence",
    "keep",
    "keep_slices",
    "model_document",
    "open_extract",
    "read_model",
    "rules_in_words",
]
