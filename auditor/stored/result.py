"""What `auditor.load` returns."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from auditor._utils.addresses import refuse_address
from auditor._utils.files import StrPath
from auditor.config import AUTO
from auditor.errors import InputError
from auditor.gate import Verdict
from auditor.keeping import Assigner, Model, read_model
from auditor.metrics import METRICS
from auditor.segments import Description, Levels, Numbers, Profiles, Segment
from auditor.stored.migration import Document, migrated


@dataclass(frozen=True, eq=False, repr=False)
class StoredResult(Assigner):
    """An audit as its JSON holds it. It can label other rows, but has none of its own."""

    #: The audited table's name.
    name: str
    verdict: Verdict
    #: Why the verdict is what it is, in sentences, the main one first.
    reasons: tuple[str, ...]
    #: Every metric by name; None where it is undefined, or that release did not measure it.
    metrics: dict[str, float | None]
    profiles: Profiles
    #: None in a result of format 1.
    segmenter: Model | None
    #: None unless the audit kept slices.
    slicer: Model | None
    #: The whole JSON, in today's format.
    document: Document

    def model_of(self, slices: int | str | None = None) -> Model:
        if self.segmenter is None:
            raise InputError(
                "This result comes from a release that stored no segmenter. Audit the table again "
                "with it as --baseline, which keeps the segments' numbers, and store that result."
            )
        if slices is None:
            return self.segmenter
        if self.slicer is None or slices not in (AUTO, self.slicer.count):
            held = self.slicer.count if self.slicer else "no"
            raise InputError(
                f"This result holds {held} slices. Store one from an audit with --slices {slices}."
            )
        return self.slicer

    def __repr__(self) -> str:
        return f"<Stored audit of {self.name!r}: {self.verdict}>"


def load(path: StrPath) -> StoredResult:
    """Opens the JSON result of any release. Nothing in the file is run.

    Raises:
        InputError: The file cannot be read, or is not a whole result.
    """
    with opened(path, "result") as document:
        return read_result(document)


@contextmanager
def opened(path: StrPath, role: str) -> Iterator[Document]:
    """A result in today's format. A fault in it, even one the caller finds, is an InputError."""
    refuse_address(str(path), f"The {role}")
    try:
        yield migrated(json.loads(Path(path).read_bytes()))
    except InputError as error:
        raise InputError(f"Cannot use the {role} {path}. {error}") from None
    except OSError as error:
        raise InputError(f"Cannot read the {role} {path}: {error.strerror}.") from error
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        message = f"The {role} {path} is not a whole result of `auditor check --json`."
        raise InputError(message) from error


def read_result(document: Document) -> StoredResult:
    dates = {column["name"] for column in document["columns"] if column["kind"] == "date"}
    segments = tuple(
        Segment(
            number=int(segment["number"]),
            rows=int(segment["rows"]),
            share=float(segment["share"]),
            stability=segment["stability"] and float(segment["stability"]),
            columns=_description(segment["profile"], dates),
            name=str(segment["name"]),
        )
        for segment in document["segments"]
    )
    if min(min(segment.rows, segment.number) for segment in segments) < 0:
        raise ValueError("a negative number")
    segmenter, slicer = (document.get(key) for key in ("segmenter", "slicer"))
    return StoredResult(
        name=str(document["table"]["name"]),
        verdict=Verdict(document["verdict"]),
        reasons=(document["summary"], *document["reasons"], *document["notices"]),
        metrics=dict.fromkeys(METRICS) | document["metrics"],
        profiles=Profiles(_description(document["table"]["profile"], dates), segments),
        segmenter=segmenter and read_model(segmenter),
        slicer=slicer and read_model(slicer),
        document=document,
    )


def _description(profile: Mapping[str, Any], dates: set[str]) -> Description:
    return {name: _summary(summary, name in dates) for name, summary in profile.items()}


def _summary(summary: Mapping[str, Any], is_date: bool) -> Numbers | Levels:
    if "shares" in summary:
        return Levels({level: float(share) for level, share in summary["shares"].items()})
    low, middle, high = map(float, summary["quartiles"])
    return Numbers(float(summary["mean"]), float(summary["spread"]), (low, middle, high), is_date)
