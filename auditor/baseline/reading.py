"""Reads from a stored result what a comparison needs."""

from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

from auditor._utils.files import StrPath
from auditor.baseline.reference import Reference, read_reference, reference_from_profiles
from auditor.gate import Verdict
from auditor.keeping import Model
from auditor.segments import Level, Profiles
from auditor.stored import opened, read_result
from auditor.table import Kind


@dataclass(frozen=True)
class Baseline:
    name: str
    fingerprint: str
    #: Its verdict without the rules on its own baseline, so that an accepted change stays so.
    verdict: Verdict
    depth: float | None
    #: The columns that it used, with their kinds.
    used: dict[str, Kind]
    #: The share of its sample's rows that were independent of each other.
    independent: float
    profiles: Profiles
    #: Its branches hold the segments' numbers.
    tree: tuple[Level, ...]
    #: None in a result of format 1.
    segmenter: Model | None
    reference: Reference

    @property
    def rows(self) -> int:
        return sum(segment.rows for segment in self.profiles.segments)

    def names(self, numbers: Container[int]) -> tuple[tuple[int, str], ...]:
        """Its names for the segments with these numbers. Format 1 had none to hand on."""
        segments = self.profiles.segments if self.segmenter and self.has_groups else ()
        return tuple((each.number, each.name) for each in segments if each.number in numbers)

    @property
    def has_groups(self) -> bool:
        return len(self.profiles.segments) > 1


def read_baseline(path: StrPath) -> Baseline:
    with opened(path, "baseline") as document:
        result, metrics, earlier = read_result(document), document["metrics"], document["baseline"]
        columns = [column for column in document["columns"] if column["used"]]
        used = {str(column["name"]): Kind(column["kind"]) for column in columns}
        if result.segmenter:
            used = {plan.name: plan.kind for plan in result.segmenter.plans}
            reference = read_reference(document["reference"], len(result.profiles.segments))
        else:
            blanks = {
                column["name"]: column["blanks"] / metrics["table.rows"] for column in columns
            }
            numbers = [name for name, kind in used.items() if kind is Kind.NUMBER]
            reference = reference_from_profiles(result.profiles, blanks, numbers)
        depth = metrics["separation.depth"]
        return Baseline(
            name=Path(path).name,
            fingerprint=str(document["table"]["fingerprint"]),
            verdict=Verdict(earlier["verdict_now"]) if earlier else result.verdict,
            depth=None if depth is None else float(depth),
            used=used,
            independent=metrics["table.entities"] / max(metrics["table.rows_sampled"], 1),
            profiles=result.profiles,
            tree=tuple(
                Level(tuple(map(tuple, level["branches"])), float(level["stability"]))
                for level in document["tree"]
            ),
            segmenter=result.segmenter,
            reference=reference,
        )
