"""Puts the questions to each variable in turn, and to a cut. Each answer maps the variables that
are to be set aside to the reason."""

from collections.abc import Collection, Mapping

import numpy as np

from auditor._utils.arrays import Mask
from auditor.features.artefacts.contrast import TARIFF, THRESHOLD, Rule
from auditor.features.artefacts.evidence import Evidence
from auditor.features.artefacts.labels import label_only
from auditor.features.artefacts.rules import judge_levels, rule_behind
from auditor.features.artefacts.valleys import Border, between_hills, own_valleys
from auditor.table import Kind

#: A category with more levels is no band, tier or cluster label.
MOST_LEVELS = 60
#: The share of a column's variance from which its gaps are what it is about.
MOSTLY = 0.75

#: Maps the variables that are already set aside to those that determine them. A rule may still
#: have read them.
Redundant = Mapping[int, Collection[int]]


def screen(evidence: Evidence, redundant: Redundant) -> dict[int, str]:
    found: dict[int, str] = {}
    coarse_first = np.argsort(evidence.distinct, kind="stable").tolist()
    unlevelled = {*evidence.fine, *evidence.of_kind(Kind.KEY), *redundant}
    for at in coarse_first if evidence.fine else ():
        if at not in unlevelled and evidence.distinct[at] <= MOST_LEVELS:
            found |= judge_levels(evidence, at, {*found, *_copies(at, redundant)}, redundant)
    valleys = _valleys(evidence, {*found, *redundant})
    found |= _by_rule(evidence, valleys, redundant, found, TARIFF)
    for at in evidence.of_kind(Kind.DATE):
        rows = np.flatnonzero(~np.isnan(evidence.values[:, at]))
        valleys[at] = [Border(rows, evidence.columns[rows, at] > 0)]
    for at in coarse_first:
        if valleys.get(at) and at not in (gone := {*found, *redundant}):
            reasons = [label_only(evidence, at, valley, gone) for valley in valleys[at]]
            found |= evidence.unless_declared(at, reasons[0] if all(reasons) else None)
    return found


def thresholded(evidence: Evidence, redundant: Redundant, gone: Collection[int]) -> dict[int, str]:
    """Asks only for a threshold or two, which even dependent rows do not fit by chance."""
    return _by_rule(evidence, _valleys(evidence, {*gone, *redundant}), redundant, gone, THRESHOLD)


def judge_cut(evidence: Evidence, side: Mask, depth: float) -> dict[int, str]:
    """Examines the variables that carry a cut of the rows, whose valley is surely this deep."""
    cut = Border(np.arange(len(side)), side)
    carriers = evidence.contrast(evidence.columns_besides(()), *cut, TARIFF).terms
    for at in dict.fromkeys(evidence.owner[carriers[:2]].tolist()):
        if at in evidence.fine:
            reason = rule_behind(evidence, at, cut, (), known_depth=depth)
            if reason := reason or label_only(evidence, at, cut, ()):
                return evidence.unless_declared(at, reason)
    return {}


def _valleys(evidence: Evidence, gone: Collection[int]) -> dict[int, list[Border]]:
    return {at: own_valleys(evidence, at) for at in evidence.fine if at not in gone}


def _by_rule(
    evidence: Evidence,
    valleys: Mapping[int, list[Border]],
    redundant: Redundant,
    gone: Collection[int],
    rule: Rule,
) -> dict[int, str]:
    found: dict[int, str] = {}
    # A gap that is a small part of a column is judged only if a cut comes to rest on it.
    shares = {at: between_hills(evidence, at, own) for at, own in valleys.items() if own}
    for at in sorted((at for at in shares if shares[at] > MOSTLY), key=lambda at: -shares[at]):
        besides = {*gone, *found, *_copies(at, redundant)}
        reasons = (rule_behind(evidence, at, valley, besides, rule) for valley in valleys[at])
        found |= evidence.unless_declared(at, next(filter(None, reasons), None))
    return found


def _copies(at: int, redundant: Redundant) -> set[int]:
    return {copy for copy, sources in redundant.items() if at in sources}
