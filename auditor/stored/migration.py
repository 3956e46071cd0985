"""Brings the JSON of an earlier release up to today's format, one version at a time."""

from collections.abc import Callable
from typing import Any

from auditor.errors import InputError

#: Raised only when a key changes its meaning or goes. Every earlier version must stay readable.
FORMAT_VERSION = 2

Document = dict[str, Any]

#: In format 1 these measured the best agreement of any two families of clusterer, on an embedding
#: that had seen the segments. Today's cannot be worked out from what was stored.
REDEFINED = ("agreement.nmi", "agreement.fmi")


def migrated(document: Document) -> Document:
    if document["format_version"] > FORMAT_VERSION:
        raise InputError("It comes from a newer release. Upgrade auditor.")
    while document["format_version"] < FORMAT_VERSION:
        document = MIGRATIONS[document["format_version"]](document)
    return document


def _from_1(old: Document) -> Document:
    """Format 1 has no segmenter, so its segments are known only by their profiles."""
    reason = "format 1 measured something else under this name"
    segments = [each | {"name": f"segment {each['number']}"} for each in old["segments"]]
    return old | {
        "format_version": 2,
        "metrics": old["metrics"] | dict.fromkeys(REDEFINED),
        "undefined": old["undefined"] | dict.fromkeys(REDEFINED, reason),
        "segments": segments,
        "slices": None,
        "sets": [],
        "tree": [],
        "drivers": old["drivers"] | {"restates": None},
        "segmenter": None,
        "slicer": None,
        "reference": None,
    }


#: By the version that each starts from.
MIGRATIONS: dict[int, Callable[[Document], Document]] = {1: _from_1}
