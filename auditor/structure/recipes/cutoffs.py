"""Links and clusters embedded rows at each cut-off, for every recipe."""

from collections.abc import Sequence
from dataclasses import replace

from auditor._utils.arrays import Floats
from auditor.config import Settings
from auditor.structure.clusterers import CLUSTERERS, run_clusterers
from auditor.structure.graph import Graph, build_graph
from auditor.structure.records import Partition


def cluster_at_cutoffs(
    points: Floats, settings: Settings, seed: int, names: Sequence[str], *, full: bool
) -> tuple[Graph, tuple[Partition, ...]]:
    """Runs the graph methods at each cut-off that leaves the graph connected, and the others once.

    The graph that comes back is the one at the highest such cut-off, or failing any at the lowest.
    """

    def run(graph: Graph, methods: Sequence[str]) -> tuple[Partition, ...]:
        smallest = settings.smallest_segment
        return run_clusterers(points, graph, seed=seed, smallest_segment=smallest, names=methods)

    asked = tuple(sorted(set(settings.cutoffs)))
    graph = build_graph(points, cutoff=min(asked, default=None), full=full)
    graph = replace(graph, asked_cutoffs=asked)
    on_graph = [name for name in names if CLUSTERERS[name][0] == "graph"]
    partitions = list(run(graph, [name for name in names if name not in on_graph]))
    for cutoff in filter(graph.connected_at, asked or [graph.cutoff]):
        if cutoff != graph.cutoff:
            graph = replace(graph, fixed_cutoff=cutoff)
        suffix = f"_{cutoff}" if len(asked) > 1 else ""
        partitions += [replace(found, name=found.name + suffix) for found in run(graph, on_graph)]
    return graph, tuple(partitions)
