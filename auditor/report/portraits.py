"""Describes segments or slices for a reader, in the table's own columns and units."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from auditor.gate import REPRODUCIBLE_SLICES

if TYPE_CHECKING:
    from auditor.report.record import AuditRecord
    from auditor.segments import Profiles, Segment, Trait

HEAT_MAP_ROWS = 12
#: As many profiled columns as fit beside the names on page one.
MOST_OUTCOMES = 2


@dataclass(frozen=True)
class Portrait:
    segment: Segment
    description: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.segment.name

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that set it apart."""
        return tuple(column for column, _ in self.segment.marks)

    @property
    def fragile(self) -> bool:
        stability = self.segment.stability
        return stability is not None and stability < REPRODUCIBLE_SLICES


@dataclass(frozen=True)
class Division:
    """The segments or the slices, with all that is shown of them."""

    #: `segment` or `slice`.
    noun: str
    portraits: Sequence[Portrait]
    #: The share of each used column's variation that lies between the parts, highest first.
    strengths: Mapping[str, float]
    #: The most telling traits of the used columns, and of those that --profile names.
    used_traits: Sequence[Trait]
    profiled_traits: Sequence[Trait]

    @property
    def outcomes(self) -> list[Trait]:
        """One trait for each of the profiled columns that differ most."""
        firsts: dict[str, Trait] = {}
        for trait in self.profiled_traits:
            firsts.setdefault(trait.column.name, trait)
        return list(firsts.values())[:MOST_OUTCOMES]


def segments_of(record: AuditRecord) -> Division | None:
    if not record.has_groups:
        return None
    return _division("segment", record, record.profiles, record.drivers.strengths)


def slices_of(record: AuditRecord) -> Division | None:
    sliced = record.slicing
    return _division("slice", record, sliced.profiles, sliced.strengths) if sliced else None


def _division(
    noun: str, record: AuditRecord, profiles: Profiles, strengths: Mapping[str, float]
) -> Division:
    # Imported here, so that the command line starts without pandas.
    from auditor.segments import strongest, traits_of
    from auditor.table import PROFILED

    used = traits_of(profiles, (column for column in record.columns if column.used))
    profiled = traits_of(profiles, (c for c in record.columns if c.reason == PROFILED))
    by_mark = {(trait.column.name, trait.level): trait for trait in used}
    portraits = [
        Portrait(each, tuple(_sentence(by_mark[m], place) for m in each.marks if m in by_mark))
        for place, each in enumerate(profiles.segments)
    ]
    named = {column for portrait in portraits for column in portrait.columns}
    shown = strongest(used, HEAT_MAP_ROWS, named), strongest(profiled, HEAT_MAP_ROWS)
    return Division(noun, portraits, strengths, *shown)


def _sentence(trait: Trait, place: int) -> str:
    name, own, overall = trait.column.name, trait.figure(place), trait.shown(trait.overall)
    if trait.level is None:
        return f"{name} averages {own}, against {overall} overall."
    return f"{name} is “{trait.level}” in {own} of its rows, against {overall} overall."
