"""Each chart of the report. None holds a user's text, which HTML wraps and shapes better."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor._utils.text import beside, number
from auditor.report.document.plots import LARGE, SMALL, WIDE, Axis, Label, Mark, Plot, Point, Tick
from auditor.report.record import AuditRecord
from auditor.segments import Segment
from auditor.separation import Profile
from auditor.structure import GraphSummary, Partition

#: Room above the highest value, for a label.
HEADROOM = 1.2
#: Bars of fewer rows are so ragged that chance looks like a gap, so they are joined in pairs.
ROWS_A_BAR = 15
FEWEST_BARS = 12
MAP_WIDTH = 410
#: A map grows with its segments, whose badges need the room.
MAP_HEIGHTS = (250, 360)
CROWDED_MAP = 8
#: The least distance between the centres of two badges, in pixels.
BADGE_ROOM = 19
#: Multiples of the golden ratio fill an interval evenly, with no generator to seed.
GOLDEN = (5**0.5 - 1) / 2


def valley(profile: Profile, middle_name: str, *, low: bool) -> Plot:
    """Rows along the cut, with the mean height of each of the three windows."""
    edges, counts = profile.edges, profile.counts
    if len(counts) >= 2 * FEWEST_BARS and np.mean(counts) < ROWS_A_BAR:
        edges, counts = edges[::2], tuple(map(sum, zip(counts[::2], counts[1::2], strict=False)))
    x = Axis("Rows in order, from one side of the cut to the other", edges[0], edges[-1])
    plot = Plot(x, _from_zero("Rows", counts, whole=True), WIDE if low else LARGE)
    middle = profile.windows[1]
    plot.bars(middle, [plot.y.high], "band")
    plot.bars(edges, counts)
    so_far = np.cumsum([0, *profile.counts])
    for start, end in profile.windows:
        if end > start:
            rows = np.ptp(np.interp([start, end], profile.edges, so_far))
            height = float(rows * (edges[1] - edges[0]) / (end - start))
            plot.line([(start, height), (min(end, x.high), height)], "level")
    centre = min(max(plot.across(sum(middle) / 2), plot.left + 70), plot.right - 45)
    plot.notes.append(Label(centre, plot.top - 6, middle_name))
    return plot


def spread(points: Floats) -> Plot:
    """The rows along their leading component, for a table in which no cut could be tested."""
    counts, edges = np.histogram(points[:, 0].astype(float), "sqrt")
    x = Axis("Rows in order, along their main difference", edges[0], edges[-1])
    plot = Plot(x, _from_zero("Rows", counts.tolist(), whole=True), LARGE)
    plot.bars(edges.tolist(), counts.tolist())
    return plot


def segment_map(record: AuditRecord) -> Plot:
    return _map(record.points.astype(float), record.point_segments, record.profiles.segments)


def slice_map(record: AuditRecord) -> Plot:
    sliced = record.slicing
    assert sliced
    return _map(record.points.astype(float), sliced.point_slices, sliced.profiles.segments)


def _map(points: Floats, numbers: Ints, segments: Sequence[Segment]) -> Plot:
    flat = points.shape[1] == 1
    if flat:
        points = np.column_stack([points, np.arange(len(points)) * GOLDEN % 1])
    plot = Plot(
        _padded("Main difference between rows", points[:, 0]),
        _padded("" if flat else "Second difference", points[:, 1]),
        (MAP_WIDTH, MAP_HEIGHTS[len(segments) > CROWDED_MAP]),
    )
    for series, segment in enumerate(segments):
        members = points[numbers == segment.number]
        if len(members):
            plot.dots(members.tolist(), "rows", series)
            # On a member, since the centre of a ring lies in another segment.
            central = np.abs(members - np.median(members, axis=0)).sum(axis=1).argmin()
            _add_badge(plot, members[central].tolist(), str(segment.number), series)
    return plot


def similarities(graph: GraphSummary) -> Plot:
    x = Axis.covering("Similarity of two rows", graph.similarity_bins)
    plot = Plot(x, _from_zero("Pairs of rows", graph.similarity_counts, whole=True))
    plot.bars(graph.similarity_bins, graph.similarity_counts)
    plot.upright(graph.cutoff, f"cut-off {beside(graph.cutoff, 1)}")
    return plot


def modularity_curve(graph: GraphSummary, noise: float | None) -> Plot:
    """Cut-offs crowd towards 1, so they stand at even steps and not to scale."""
    cutoffs = [point.cutoff for point in graph.curve]
    ticks = [Tick(place, text) for place, text in enumerate(_told_apart(cutoffs))]
    known = [(n, p.modularity) for n, p in enumerate(graph.curve) if p.modularity is not None]
    y = Axis.covering("Modularity", [0, 1, noise or 0, *(value for _, value in known)])
    plot = Plot(Axis("Cut-off (not to scale)", -0.5, len(ticks) - 0.5, ticks), y)
    if known:
        plot.line(known)
        plot.dots(known, "solid")
        plot.dots([(n, value) for n, value in known if not graph.curve[n].connected], "hollow")
    if noise is not None:
        plot.level(noise, f"noise {number(noise)}", above_a_curve=plot.y.fraction(noise) < 0.2)
    return plot


def curve(
    partitions: Sequence[Partition], name: str, x: str, y: str, titles: tuple[str, str], mark: str
) -> Plot | None:
    """Two columns of a clusterer's curve, with the parameter that it chose marked."""
    owner = next((partition for partition in partitions if name in partition.curves), None)
    points = _defined(owner.curves[name], x, y) if owner else []
    if owner is None or not points:
        return None
    chosen, (xs, ys) = owner.parameters[mark], zip(*points, strict=True)
    upright = mark == x
    plot = Plot(
        Axis.covering(titles[0], [0, *xs], whole=True).until(1.03 * max(xs)),
        _from_zero(titles[1], ys if upright else [*ys, chosen]),
        SMALL if upright else WIDE,
    )
    plot.line(points)
    if upright:
        plot.dots(points)
        plot.upright(chosen, f"{mark} = {number(chosen)}")
    else:
        plot.level(chosen, f"{mark} = {number(chosen)}", above_a_curve=True)
    return plot


def _defined(columns: Mapping[str, Sequence[float | None]], x: str, y: str) -> list[Point]:
    pairs = zip(columns[x], columns[y], strict=True)
    return [(a, b) for a, b in pairs if a is not None and b is not None]


def _from_zero(title: str, values: Sequence[float], *, whole: bool = False) -> Axis:
    axis = Axis.covering(title, [0, *values], whole=whole)
    return axis.until(max(axis.high, HEADROOM * max(values)))


def _padded(title: str, values: Floats) -> Axis:
    margin = 0.05 * float(np.ptp(values)) or 1.0
    return Axis(title, float(values.min()) - margin, float(values.max()) + margin)


def _told_apart(rising: Sequence[float]) -> list[str]:
    """Each similarity with just enough digits to differ from its neighbours and from 1."""
    halfway = [0, *((low + high) / 2 for low, high in pairwise(rising)), 1]
    return [
        max(beside(value, below), beside(value, above), key=len).removeprefix("0") or "0"
        for value, (below, above) in zip(rising, pairwise(halfway), strict=True)
    ]


def _add_badge(plot: Plot, target: Point, text: str, series: int) -> None:
    """Puts a badge at the first free place on a spiral round its target, and ties it there."""
    start = complex(plot.across(target[0]), plot.up(target[1]))
    turns = np.arange(1, 2000)
    # Clear of the target itself, or the badge would hide a tight segment.
    spiral = start + (15 + 3 * np.sqrt(turns)) * np.exp(2j * np.pi * GOLDEN * turns)
    margin = BADGE_ROOM / 2
    free = (plot.left + margin < spiral.real) & (spiral.real < plot.right - margin)
    free &= (plot.top + margin < spiral.imag) & (spiral.imag < plot.bottom - margin)
    for badge in plot.badges:
        free &= np.abs(spiral - complex(badge.x, badge.y)) > BADGE_ROOM
    place = spiral[free.argmax()]
    x, y = round(float(place.real), 1), round(float(place.imag), 1)
    plot.marks.append(Mark("leader", f"M{start.real} {start.imag}L{x} {y}"))
    plot.badges.append(Label(x, y, text, series=series))
