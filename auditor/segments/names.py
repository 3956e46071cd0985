"""Names each segment after what sets it apart from the others, the nearest of them above all.

Phrases are taken one at a time. Each is the one that best tells the segment from those that the
earlier phrases have not yet told it from, so a name says no fact twice.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.geometry import means
from auditor._utils.text import shortened
from auditor.segments.profiles import Numbers, Profiles, Segment
from auditor.segments.traits import Trait, rank_scores, traits_of
from auditor.table import Column, Kind

NO_TRAIT = "no single trait"
#: The rows of each segment that are compared. They put a share within 0.05 of its true value.
ROWS_A_SEGMENT = 400
#: A name has two phrases, and a third only for a segment that it is still mistaken for.
USUAL_PHRASES, MOST_PHRASES = 2, 3
#: A phrase tells two segments apart from 0 (not at all) to 1 (every row). Under the first figure
#: it is not worth saying, and a third phrase must add the second.
WORTH_SAYING, WORTH_A_THIRD = 0.2, 0.35
#: What a phrase is still worth against a segment that is already told apart in full.
CONFIRMING = 0.1
#: Two traits are one fact from this correlation over all rows, or this one within the segments.
#: Two that merely both differ between the segments are two facts.
SAME_FACT, SAME_WITHIN = 0.97, 0.6
#: Standard deviations from the other rows: below this a segment is neither high nor low.
NOTABLE = 0.4
#: Standard deviations from the whole table, from which a segment is very high or very low.
EXTREME = 1.5
#: Lying in the middle, lacking a level or holding it somewhat more often says less.
VAGUE = 0.6
NEARLY_ALL = 0.9
#: Standard deviations between two segments, from which their figures tell them apart.
WORTH_A_FIGURE = 0.2
#: Low, middle and high.
NUMBER_WORDS = ("low", "mid", "high")
DATE_WORDS = ("early", "mid-period", "late")


class Phrase(NamedTuple):
    text: str
    #: How much it says, from 0 to 1.
    weight: float = 1.0
    #: 1 if it says that a level is held, -1 if that it is not, and 0 if it is about a number.
    holds: int = 0


def with_names(
    profiles: Profiles, sample: pd.DataFrame, columns: Sequence[Column], labels: Ints, rows: Ints
) -> Profiles:
    """The profiles, with each segment named from the used columns.

    `labels` has one for each row of the sample. `rows` are the positions to go by, best first.
    """
    segments = profiles.segments
    if len(segments) < 2:
        return profiles
    traits = traits_of(profiles, (column for column in columns if column.used))
    ordered = np.r_[rows, np.setdiff1d(np.arange(len(labels)), rows)]
    drawn = np.concatenate(
        [ordered[labels[ordered] == place][:ROWS_A_SEGMENT] for place in range(len(segments))]
    )
    scores, labels = rank_scores(sample.iloc[drawn], traits), labels[drawn]
    centres = means(scores, labels)
    within = scores - centres[labels]
    variances = means(within**2, labels)
    phrases = [[_phrase(t, place, s) for t in traits] for place, s in enumerate(segments)]
    named = []
    for place, segment in enumerate(segments):
        telling = _telling(place, centres, variances, phrases)
        chosen, length = _choose(telling, scores, within, traits)
        name = ", ".join(phrases[place][at].text for at in chosen[:length]) or NO_TRAIT
        marks = tuple((traits[at].column.name, traits[at].level) for at in chosen)
        named.append(replace(segment, name=name, marks=marks))
    return replace(profiles, segments=_distinct(_with_figures(named, traits)))


def renamed(profiles: Profiles, names: Mapping[int, str]) -> Profiles:
    """With these names for the segments that have these numbers."""
    segments = [replace(each, name=names.get(each.number, each.name)) for each in profiles.segments]
    return replace(profiles, segments=_distinct(segments))


def _telling(
    place: int,
    centres: Floats,
    variances: Floats,
    phrases: Sequence[Sequence[Phrase]],
) -> Floats:
    """For each other segment and each trait, how well this segment's phrase tells the two apart.

    That is one minus the overlap of two normal distributions that are as far apart.
    """
    own, offsets = phrases[place], centres[place] - centres
    # "Plan: basic" says nothing against a segment in which that plan is commoner still.
    holds = np.array([phrase.holds for phrase in own])
    offsets = np.where(holds, (holds * offsets).clip(min=0), np.abs(offsets))
    apart = 2 * ndtr(offsets / np.sqrt(2 * (variances[place] + variances) + 1e-9)) - 1
    differs = [[a.text != b.text for a, b in zip(own, other, strict=True)] for other in phrases]
    telling: Floats = apart * differs * [phrase.weight for phrase in own]
    return np.delete(telling, place, axis=0)


def _choose(
    telling: Floats, scores: Floats, within: Floats, traits: Sequence[Trait]
) -> tuple[list[int], int]:
    """The traits that mark a segment, best first, and how many of them its name needs."""
    chosen: list[int] = []
    mistaken, free = np.ones(len(telling)), telling.max(axis=0) >= WORTH_SAYING
    length = USUAL_PHRASES
    while len(chosen) < MOST_PHRASES and free.any():
        worth = (mistaken + CONFIRMING) @ telling
        best = int(np.where(free, worth, -1).argmax())
        if len(chosen) == length and (mistaken * telling[:, best]).max() >= WORTH_A_THIRD:
            length += 1
        chosen.append(best)
        mistaken = mistaken * (1 - telling[:, best])
        free &= ~(_correlated(scores, best, SAME_FACT) | _correlated(within, best, SAME_WITHIN))
        free &= [trait.column != traits[best].column for trait in traits]
    return chosen, length


def _correlated(centred: Floats, at: int, least: float) -> Mask:
    """The columns whose correlation with the one at this position is at least this, either way."""
    lengths = np.sqrt(np.einsum("ij,ij->j", centred, centred)) + 1e-3
    found: Mask = np.abs(centred[:, at] @ centred) >= least * lengths * lengths[at]
    return found


def _phrase(trait: Trait, place: int, segment: Segment) -> Phrase:
    """What can truly be said of a segment, against the whole table."""
    value, name = trait.values[place], shortened(trait.column.name)
    if value is None:
        return Phrase("", 0)
    summary, score = segment.columns[trait.column.name], trait.scores[place]
    # Against the other rows, since a large segment is most of the whole and so never far from it.
    contrast = score / (1 - segment.share)
    if not isinstance(summary, Numbers):
        level = shortened(str(trait.level))
        if value > 0.5:
            return Phrase(f"{name}: {'mostly ' * (value < NEARLY_ALL)}{level}", value, 1)
        if value < 1 - NEARLY_ALL and max(summary.shares.values()) <= 0.5:
            return Phrase(f"{name}: {'rarely' if value else 'not'} {level}", VAGUE, -1)
        return Phrase(f"{name}: more often {level}", VAGUE * value * (contrast >= NOTABLE), 1)
    low, middle, high = DATE_WORDS if trait.column.kind is Kind.DATE else NUMBER_WORDS
    if abs(contrast) < NOTABLE:
        return Phrase(f"{middle} {name}", max(0, 1 - summary.spread / trait.spread) * VAGUE)
    if score < 0 and not any(summary.quartiles):
        return Phrase(f"{'mostly ' * (value > (1 - NEARLY_ALL) * trait.overall)}no {name}")
    return Phrase(f"{'very ' * (abs(score) >= EXTREME)}{high if score > 0 else low} {name}")


def _namesakes(segments: Sequence[Segment]) -> Iterator[list[int]]:
    """The positions of each two or more whose names say the same, in whatever order."""
    places = defaultdict(list)
    for place, segment in enumerate(segments):
        places[frozenset(segment.name.split(", "))].append(place)
    return (alike for alike in places.values() if len(alike) > 1)


def _with_figures(segments: Sequence[Segment], traits: Sequence[Trait]) -> list[Segment]:
    """Adds a figure where words run out, as they do for many tiers along one column."""
    named = list(segments)
    for alike in _namesakes(segments):
        known = [t for t in traits if all(t.values[place] is not None for place in alike)]
        gaps = [np.diff(np.sort(np.take(trait.scores, alike))).min() for trait in known]
        if gaps and max(gaps) >= WORTH_A_FIGURE:
            trait = known[int(np.argmax(gaps))]
            for place in alike:
                figure = f"{shortened(trait.label)} about {trait.figure(place)}"
                named[place] = replace(named[place], name=f"{named[place].name} ({figure})")
    return named


def _distinct(segments: Sequence[Segment]) -> tuple[Segment, ...]:
    """Counts off those that nothing else tells apart, such as two rings, from the largest."""
    named = list(segments)
    for alike in _namesakes(segments):
        for count, place in enumerate(alike, 1):
            name = f"{named[place].name} ({count} of {len(alike)})"
            named[place] = replace(named[place], name=name)
    return tuple(named)
