"""Decides which segments follow the baseline's: its own while they fit, and otherwise today's."""

from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from auditor._utils.arrays import Ints
from auditor.baseline.chance import Chance
from auditor.baseline.changes import Changes, Drift
from auditor.baseline.drift import measure_drift
from auditor.baseline.placing import Placing, place
from auditor.baseline.reading import Baseline
from auditor.gate import Verdict
from auditor.indices import contingency
from auditor.keeping import Placed
from auditor.segments import Level, Segmentation
from auditor.separation import Valley
from auditor.table import Table

#: Where this share of the rows would be in new groups, it is the table that has moved.
MOST_NEW = 0.5
#: Above this Jaccard similarity two segments are the same one, and neither can match another.
SAME = 0.5


@dataclass(frozen=True)
class Succession:
    #: The segments to publish, under the baseline's numbers and names.
    segmentation: Segmentation
    #: Today's sample in the baseline's model, if that is kept.
    kept: Placed | None = None
    baseline: Baseline | None = None
    drift: Drift | None = None

    def changes(self, verdict: Verdict) -> Changes | None:
        """`verdict` is today's, before any rule on baselines. None without a baseline."""
        if self.baseline is None or self.drift is None:
            return None
        before = len(self.baseline.profiles.segments)
        return Changes(
            **vars(self.drift),
            name=self.baseline.name,
            fingerprint=self.baseline.fingerprint,
            verdict_then=self.baseline.verdict,
            verdict_now=verdict,
            segments_change=0 if self.kept else self.segmentation.count - before,
        )


def follow(
    baseline: Baseline | None, table: Table, valley: Valley, found: Segmentation, most: int | None
) -> Succession:
    """`found` are the segments of today's own audit, which owe nothing to the baseline. The
    baseline's are not kept if they number more than `most`."""
    if baseline is None:
        return Succession(found)
    placing = place(baseline, table)
    is_new = _new_groups(baseline, placing, found)
    comparable = baseline.has_groups and found.count > 1
    heirs = _heirs(placing.numbers, found.labels, is_new) if comparable else {}
    numbers = _numbers(baseline, found, heirs)
    # A fault that makes rows alike must not also blunt the tests that would show it.
    independent = max(valley.separation.rows / len(table.sample), baseline.independent)
    drift = measure_drift(
        baseline,
        placing,
        valley,
        Chance(baseline.independent, independent),
        newcomers=np.where(is_new, numbers, -1)[found.labels],
        heirs=heirs,
        may_keep=most is None or len(baseline.profiles.segments) <= most,
    )
    if drift.segmenter_kept:
        return Succession(_kept(baseline, placing.numbers), placing.placed, baseline, drift)
    names = baseline.names([*heirs.values()])
    successors = replace(found, numbers=tuple(numbers.tolist()), names=names)
    return Succession(successors, None, baseline, drift)


def _new_groups(baseline: Baseline, placing: Placing, found: Segmentation) -> Ints:
    """Which of today's own segments are new: most of their rows are beyond the old ones' reach."""
    if found.count == 1 or not baseline.has_groups:
        return np.full(found.count, found.count > 1)
    sizes = np.bincount(found.labels)
    is_new = np.bincount(found.labels, placing.remoteness > 1) > sizes / 2
    return np.asarray(is_new & (sizes[is_new].sum() < MOST_NEW * sizes.sum()))


def _heirs(then: Ints, now: Ints, is_new: Ints) -> dict[int, int]:
    """The baseline's number for each of today's own segments that holds much the same rows."""
    old = ~is_new[now]
    shared = contingency(now[old], then[old])
    either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
    places, numbers = np.unique(now[old]), np.unique(then[old])
    return {int(places[i]): int(numbers[j]) for i, j in np.argwhere(shared > SAME * either)}


def _numbers(baseline: Baseline, found: Segmentation, heirs: dict[int, int]) -> Ints:
    """A lost segment's number is not handed on. Without groups there is only segment 0."""
    if found.count == 1 or not baseline.has_groups:
        return np.arange(found.count)
    taken = [s.number for s in baseline.profiles.segments] + list(heirs.values())
    fresh = count(max(taken) + 1)
    return np.array([heirs[at] if at in heirs else next(fresh) for at in range(found.count)])


def _kept(baseline: Baseline, labels: Ints) -> Segmentation:
    """The baseline's segments that hold any of today's rows, by falling size."""
    present, sizes = np.unique(labels, return_counts=True)
    numbers = present[np.argsort(-sizes, kind="stable")].tolist()
    places = {number: at for at, number in enumerate(numbers)}
    old = {segment.number: segment for segment in baseline.profiles.segments}
    tree = tuple(
        Level(tuple(tuple(places[n] for n in branch) for branch in level.branches), level.stability)
        for level in (baseline.tree if old.keys() == places.keys() else ())
    )
    return Segmentation(
        labels=np.array([places[number] for number in labels.tolist()]),
        stability=tuple((old[n].stability or 0.0) if n in old else 0.0 for n in numbers),
        tree=tree,
        numbers=tuple(numbers),
        names=baseline.names(numbers),
    )
