"""Names and describes each segment by what sets it apart, in the table's own columns and units."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from auditor.gate import REPRODUCIBLE_SLICES
from auditor.report.document.traits import Trait, isolated, traits_of
from auditor.report.record import AuditRecord
from auditor.segments import Numbers, Segment
from auditor.table import Kind

#: A name has two features, or as many more as tell it from the others.
NAME_FEATURES = (2, 3, 4)
DESCRIBED_FEATURES = 3
#: Standard deviations from the other rows: below this a segment is neither high nor low.
NOTABLE = 0.4
#: Standard deviations from the whole table, from which a segment is very high or very low.
EXTREME = 1.5
#: Lying in the middle says less than lying at an end, however tightly.
MIDDLE_WEIGHT = 0.8
#: A feature this much weaker than a segment's first would only dilute its name.
WEAKEST_FEATURE = 0.3
NEARLY_ALL = 0.9
#: Low, middle and high.
NUMBER_WORDS = ("low", "mid", "high")
DATE_WORDS = ("early", "mid-period", "late")
#: Longer column names and levels are cut short on page one and in names, but not in descriptions.
LONGEST_WORD = 36


class Feature(NamedTuple):
    weight: float
    column: str
    #: A few words, for a name.
    phrase: str
    sentence: str


@dataclass(frozen=True)
class Portrait:
    segment: Segment
    name: str
    description: tuple[str, ...]
    #: The columns in its name.
    columns: tuple[str, ...]

    @property
    def fragile(self) -> bool:
        stability = self.segment.stability
        return stability is not None and stability < REPRODUCIBLE_SLICES


def portraits(record: AuditRecord) -> list[Portrait]:
    if not record.has_groups:
        return []
    traits = traits_of(record, (column for column in record.columns if column.used))
    segments = record.profiles.segments
    features = [_features(traits, place, segment) for place, segment in enumerate(segments)]
    lengths = [NAME_FEATURES[0]] * len(segments)
    for longer in NAME_FEATURES[1:]:
        names = [
            frozenset(f.phrase for f in own[:n]) for own, n in zip(features, lengths, strict=True)
        ]
        uses = Counter(names)
        lengths = [longer if uses[name] > 1 else n for name, n in zip(names, lengths, strict=True)]
    return [
        Portrait(
            segment,
            name=", ".join(feature.phrase for feature in own[:length]) or "no single trait",
            description=tuple(f.sentence for f in own[: max(length, DESCRIBED_FEATURES)]),
            columns=tuple(feature.column for feature in own[:length]),
        )
        for segment, own, length in zip(segments, features, lengths, strict=True)
    ]


def _features(traits: Sequence[Trait], place: int, segment: Segment) -> list[Feature]:
    """The best feature of each column that has one, the most telling first."""
    found = (_feature(trait, trait.values[place], segment) for trait in traits)
    best: dict[str, Feature] = {}
    for feature in sorted(filter(None, found), key=lambda feature: -feature.weight):
        best.setdefault(feature.column, feature)
    ranked = list(best.values())
    return [feature for feature in ranked if feature.weight >= WEAKEST_FEATURE * ranked[0].weight]


def _feature(trait: Trait, value: float | None, segment: Segment) -> Feature | None:
    if value is None:
        return None
    score = (value - trait.overall) / trait.spread
    # Against the other rows, since a large segment is most of the whole and so never far from it.
    contrast = score / (1 - segment.share)
    name, summary = trait.column.name, segment.columns[trait.column.name]
    shown, overall = trait.shown(value), trait.shown(trait.overall)
    if not isinstance(summary, Numbers):
        if contrast < NOTABLE:
            return None
        often = "" if value >= NEARLY_ALL else "mostly " if value > 0.5 else "more often "
        # A rare level stands out sharply, but describes few of the segment's rows.
        weight = contrast * min(1, 2 * value)
        phrase = f"{shortened(name)}: {often}{shortened(str(trait.level))}"
        return Feature(
            weight,
            name,
            phrase,
            f"{name} is “{trait.level}” in {shown} of its rows, against {overall} overall.",
        )

    low, middle, high = DATE_WORDS if trait.column.kind is Kind.DATE else NUMBER_WORDS
    weight, word = abs(contrast), "very " * (abs(score) >= EXTREME) + (high if score > 0 else low)
    if weight < NOTABLE:
        weight, word = MIDDLE_WEIGHT * (1 - summary.spread / trait.spread), middle
        if weight < NOTABLE:
            return None
    elif score < 0 and not any(summary.quartiles):
        word = "no" if value <= (1 - NEARLY_ALL) * trait.overall else "mostly no"
    return Feature(
        weight,
        name,
        f"{word} {shortened(name)}",
        f"{name} averages {shown}, against {overall} overall.",
    )


def shortened(text: str) -> str:
    """Keeps both ends, since long names often differ only in their last words."""
    half = LONGEST_WORD // 2
    cut = f"{text[:half].rstrip()}…{text[-half:].lstrip()}"
    return isolated(text if len(text) <= LONGEST_WORD else cut)
