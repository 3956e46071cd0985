"""Did a rule make the gap? Then other columns give its sides, and have no valley there."""

from collections.abc import Collection, Iterator

import numpy as np

from auditor._utils.arrays import Mask
from auditor._utils.geometry import means, squared_distances
from auditor._utils.text import listing
from auditor.features.artefacts.contrast import (
    APART,
    FEWEST_ROWS,
    GAP,
    MODEL,
    TARIFF,
    Contrast,
    Rule,
)
from auditor.features.artefacts.evidence import Evidence
from auditor.features.artefacts.valleys import Border
from auditor.features.multiples import is_multiple
from auditor.table import Kind


def rule_behind(
    evidence: Evidence,
    at: int,
    border: Border,
    gone: Collection[int],
    rule: Rule = TARIFF,
    known_depth: float = 0,
) -> str | None:
    """Why a number's gap is a rule's work, if it is.

    A valley as wide as a saturating score leaves is not seen at the border, and must be known.
    """
    # Another column with the same gap may have come from the same rule.
    gapped = evidence.distances(*border) > APART
    others = np.setdiff1d(evidence.owner[gapped], [at, *gone])
    among = evidence.columns_besides([at, *gone, *others])
    if len(others):
        among &= evidence.steps < GAP
    found = evidence.contrast(among, *border, rule)
    if found.error > rule.error or found.distance > APART or found.depth > 0.8 * GAP:
        return None
    depth = evidence.contrast(among | (evidence.owner == at), *border, TARIFF).depth
    if max(depth, known_depth * gapped[at]) < found.depth + GAP:
        return None
    if evidence.contrast(among, *border, MODEL).distance > APART + 1:
        return None
    return f"its gap follows from {evidence.named([found])}"


def judge_levels(
    evidence: Evidence, at: int, gone: Collection[int], spare: Collection[int]
) -> dict[int, str]:
    """Were the levels of a category or a count drawn from numbers, or a number from them?"""
    numbers = {*np.flatnonzero(evidence.is_number).tolist(), *evidence.of_kind(Kind.KEY)}
    finer = (n for n in numbers if evidence.distinct[n] > evidence.distinct[at] and n not in gone)
    among, found = evidence.columns_of(finer), list[Contrast]()
    for border in _neighbouring_levels(evidence, at, among):
        fit = evidence.contrast(among, *border, MODEL)
        if not len(fit.terms):
            continue
        if fit.error > MODEL.error:
            return {}
        counts = evidence.is_number[at] or evidence.distinct[at] == 2
        if (
            counts
            and not found
            and set(spare).isdisjoint(evidence.owner[fit.terms[:2]])
            and (result := result_of_formula(evidence, at, fit, among, border))
        ):
            return result | judge_levels(evidence, at, {*gone, *result}, spare)
        found.append(fit)
    # A count that names real groups stays: without it, its multiples would pass for groups.
    if not found or (evidence.is_number[at] and all(fit.has_gap for fit in found)):
        return {}
    return evidence.unless_declared(at, f"follows from {evidence.named(found)}")


def result_of_formula(
    evidence: Evidence, at: int, fit: Contrast, among: Mask, border: Border
) -> dict[int, str]:
    """A total has a gap between 1 item and 2, but only beside the price: it was computed."""
    result = int(evidence.owner[fit.terms[0]])
    if not fit.has_gap or evidence.variables[result].kind in (Kind.DATE, Kind.KEY):
        return {}
    alone = evidence.distances(*border)[fit.terms[0]]
    rest = evidence.contrast(among & (evidence.owner != result), *border, MODEL).distance
    sharpened = fit.distance >= max(APART, 2 * alone, min(3 * rest, 5 * APART))
    if not sharpened and not (
        rest < APART / 4 and is_multiple(*evidence.values[:, [result, at]].T)
    ):
        return {}
    terms = [evidence.variables[at].name]
    if sharpened and set(evidence.owner[fit.terms[:2]]) != {result}:
        terms.append(evidence.named([fit], without=result))
    return evidence.unless_declared(result, f"follows from {listing(terms)}")


def _neighbouring_levels(evidence: Evidence, at: int, among: Mask) -> Iterator[Border]:
    """Each common level with the one that is most like it, the commonest first."""
    levels, counts = np.unique(evidence.values[:, at], return_counts=True)
    common = ~np.isnan(levels) & (counts >= FEWEST_ROWS)
    levels = levels[common][np.argsort(-counts[common], kind="stable")]
    members = evidence.values[:, at] == levels[:, None]
    if len(levels) < 2 or not among.any():
        return
    held = members.any(axis=0)
    centres = means(evidence.columns[np.ix_(held, among)], members[:, held].argmax(axis=0))
    apart = squared_distances(centres, centres) + np.diag(np.full(len(levels), np.inf))
    for one, other in dict.fromkeys(map(tuple, np.sort(list(enumerate(apart.argmin(axis=1)))))):
        rows = np.flatnonzero(members[one] | members[other])
        yield Border(rows, members[one, rows])
