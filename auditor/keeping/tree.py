"""Finds the rules as a small decision tree (CART), and reads it out as a list.

scikit-learn's tree takes a second to import, and can neither split on sets of levels nor round.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from auditor._utils.arrays import Ints
from auditor.keeping.rules import Condition, Rule, Rules
from auditor.keeping.splits import Nominal, Ordinal, Split, Test

#: The share of the sample that chooses the rules, and the most rows that do. The rest test them.
CHOOSING, MOST_CHOOSING = 0.7, 3000
#: A further rule must put this share of the rows right, and more than one row.
PRICE, LEAST_PRICE = 0.005, 1.5
#: The list stays readable: a rule has at most this many conditions, and the rules number at most
#: two for each segment, or MOST_RULES if that is more.
DEEPEST, MOST_RULES = 7, 8


@dataclass(frozen=True)
class Node:
    segment: int
    #: The choosing rows here that belong to another segment.
    errors: int
    split: Split | None = None
    #: For the rows that meet the split's test, and for the others.
    branches: tuple["Node", ...] = ()

    @property
    def leaves(self) -> list["Node"]:
        return [leaf for branch in self.branches for leaf in branch.leaves] or [self]


def find_rules(columns: Sequence[Ordinal | Nominal], labels: Ints) -> Rules | None:
    """The sample's rows are in random order. None if no rule tells the segments apart."""
    choosing = min(round(CHOOSING * len(labels)), MOST_CHOOSING)
    price, segments = max(PRICE * choosing, LEAST_PRICE), len(np.unique(labels))
    tree = _pruned(_grown(columns, labels, np.arange(choosing), price, DEEPEST), price)
    while len(tree.leaves) > max(MOST_RULES, 2 * segments):
        price *= 1.25
        tree = _pruned(tree, price)
    if segments > 1 and not tree.branches:
        return None
    listed = list(_listed(tree, ()))
    while len(listed) > 1 and listed[-2][0] == listed[-1][0]:
        del listed[-2]
    given = np.zeros_like(labels)
    for segment, tests in reversed(listed):
        given[np.all([np.ones(len(labels), bool), *(test.met for test in tests)], axis=0)] = segment
    rules = tuple(Rule(segment, _tightest(tests)) for segment, tests in listed)
    return Rules(rules, len(labels) - choosing, int((given == labels)[choosing:].sum()))


def _grown(
    columns: Sequence[Ordinal | Nominal], labels: Ints, rows: Ints, price: float, depth: int
) -> Node:
    segments, own, counts = np.unique(labels[rows], return_inverse=True, return_counts=True)
    leaf = Node(int(segments[counts.argmax()]), int(len(rows) - counts.max()))
    if leaf.errors <= price or not depth:
        return leaf
    candidates = filter(None, (column.best(rows, own, counts) for column in columns))
    best = max(candidates, key=lambda candidate: candidate.gain, default=None)
    split = best.split() if best else None
    if split is None or (met := split.test.met[rows]).all() or not met.any():
        return leaf
    branches = (_grown(columns, labels, rows[side], price, depth - 1) for side in (met, ~met))
    return replace(leaf, split=split, branches=tuple(branches))


def _pruned(node: Node, price: float) -> Node:
    """Without the branches whose further leaves do not earn their price."""
    kept = replace(node, branches=tuple(_pruned(branch, price) for branch in node.branches))
    cost = sum(leaf.errors + price for leaf in kept.leaves)
    return kept if cost < node.errors + price else Node(node.segment, node.errors)


def _listed(node: Node, met: tuple[Test, ...]) -> Iterator[tuple[int, tuple[Test, ...]]]:
    """Each leaf with its tests. The first that fits wins, so none says what has been ruled out."""
    if node.split is None:
        yield node.segment, met
        return
    (first, second), test, opposite = node.branches, node.split.test, node.split.opposite
    if opposite and _length(second, opposite) < _length(first, test):
        first, second, test = second, first, opposite
    yield from _listed(first, (*met, test))
    yield from _listed(second, met)


def _length(branch: Node, test: Test) -> tuple[int, int]:
    """What it takes to list a branch first: its test is repeated for each leaf."""
    return len(branch.leaves), len(test.condition.values) + test.condition.or_blank


def _tightest(tests: Sequence[Test]) -> tuple[Condition, ...]:
    """Of two conditions that limit a column on one side, the later says it all."""
    found: dict[tuple[str, str], Condition] = {}
    for condition, _ in tests:
        side = condition.column, condition.operator
        or_blank = condition.or_blank and found.get(side, condition).or_blank
        found[side] = replace(condition, or_blank=or_blank)
    return tuple(found.values())
