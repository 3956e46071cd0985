"""The segments as a tree from coarse to fine, and the level of it that is recommended."""

from collections.abc import Sequence

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor._utils.geometry import consecutive, means, squared_distances
from auditor.segments.fitting import fit_prototypes
from auditor.segments.records import Level, Segmentation
from auditor.segments.recurrence import recovery, recurring, stability
from auditor.segments.shaping import Shaping
from auditor.segments.splitting import Splitter


def grow_segments(
    shaping: Shaping, candidates: Sequence[Ints], smallest: float, most: int | None
) -> Segmentation:
    """The finest segments that come back, merged to `most` if there are more."""
    rows, sample = shaping.filled, shaping.features.matrix
    offered = [labels[shaping.places] for labels in candidates]
    splitter = Splitter(sample[shaping.places], shaping.design, smallest * len(rows), offered)
    parts, doubtful = found = splitter.parts(np.ones(len(rows), bool))
    if not parts.any():
        return Segmentation.whole(len(sample))
    finest, refits = recurring(splitter, found)
    levels = _ward_levels(rows, finest[parts])
    level = levels[min(most or len(levels) + 1, len(levels) + 1) - 2]
    prototypes = fit_prototypes(rows, finest[parts], shaping.design).renumbered(level)
    labels, segmenter, before = shaping.numbered(prototypes)
    if len(before) < 2:
        return Segmentation.whole(len(sample))

    # With a limit on their number, finer splits would be merged again.
    stable = stability(level[finest], refits, doubtful[:0] if most == len(before) else doubtful)[
        before
    ]
    tree = {}
    for coarser in levels[: level.max()]:
        branch = coarser[np.unique(level, return_index=True)[1]][before]
        branches = sorted(tuple(np.flatnonzero(branch == at).tolist()) for at in set(branch))
        least = stable if coarser is level else recovery(coarser[finest], refits)
        tree[len(branches)] = Level(tuple(branches), float(least.min()))
    tree.pop(1, None)
    # Three groups just under the smallest segment cannot be parted either.
    at_limit = float(np.mean(np.bincount(parts)[parts] < 3 * splitter.least))
    return Segmentation(
        labels, tuple(stable.tolist()), segmenter, tuple(tree.values()), at_limit=at_limit
    )


def _ward_levels(rows: Floats, segments: Ints) -> list[Ints]:
    """Each segment's branch when there are 2, 3, ... branches, by Ward's criterion.

    scipy's linkage takes no weights, and would have to start from single rows.
    """
    levels = [np.arange(segments.max() + 1)]
    while levels[0].max() > 1:
        labels = levels[0][segments]
        centres, sizes = means(rows, labels), np.bincount(labels)
        costs = squared_distances(centres, centres) / (1 / sizes + 1 / sizes[:, None])
        np.fill_diagonal(costs, np.inf)
        one, other = divmod(costs.argmin(), len(sizes))
        levels.insert(0, consecutive(np.where(levels[0] == one, other, levels[0])))
    return levels
