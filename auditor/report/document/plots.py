"""Places marks on a pair of axes, in pixels. The template `chart.svg` gives them their looks."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

from auditor._utils.text import number

#: Width and height. A phone shows either at nearly full size, so the labels stay readable.
SMALL = (316, 176)
WIDE = (410, 168)
LARGE = (410, 225)
#: Room round the plotting area for labels, and the width of a digit in them.
TOP, RIGHT, BOTTOM = 24, 12, 34
LINE_HEIGHT = 11
DIGIT_WIDTH = 6.2
MOST_STEPS = 5

Point = tuple[float, float]


class Tick(NamedTuple):
    at: float
    text: str


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[Tick] = ()

    @classmethod
    def covering(cls, title: str, values: Iterable[float], *, whole: bool = False) -> Self:
        """An axis from one round number to another; `whole` keeps its ticks off fractions."""
        low, *_, high = sorted([*values] * 2)
        high = high if high > low else low + 1
        least = max((high - low) / MOST_STEPS, 1 if whole else 0)
        unit = 10 ** math.floor(math.log10(least))
        step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= least)
        # Rounded first, since 0.3 / 0.1 is not 3 in floating point.
        first, last = math.floor(round(low / step, 6)), math.ceil(round(high / step, 6))
        ticks = [Tick(n * step, number(n * step, digits=4)) for n in range(first, last + 1)]
        return cls(title, first * step, last * step, ticks)

    def until(self, high: float) -> Self:
        return replace(self, high=high, ticks=[tick for tick in self.ticks if tick.at <= high])

    def fraction(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)


class Mark(NamedTuple):
    role: str
    #: SVG path data. Many shapes share one path, since WeasyPrint's cost is by the element.
    path: str
    #: The position of the segment whose colour the mark takes.
    series: int = 0


class Label(NamedTuple):
    x: float
    y: float
    text: str
    anchor: str = "middle"
    series: int = 0


class Plot:
    def __init__(self, x: Axis, y: Axis, size: tuple[int, int] = SMALL) -> None:
        self.x, self.y = x, y
        self.width, self.height = size
        self.left = round(8 + DIGIT_WIDTH * max((len(tick.text) for tick in y.ticks), default=0))
        last_label = DIGIT_WIDTH * len(x.ticks[-1].text) if x.ticks else 0
        self.right = round(self.width - max(RIGHT, last_label / 2))
        #: How far every other label drops, where they would touch in one line.
        self.stagger = LINE_HEIGHT * any(
            self.across(b.at) - self.across(a.at) < DIGIT_WIDTH * len(a.text + b.text) / 2 + 4
            for a, b in pairwise(x.ticks)
        )
        self.top = TOP
        self.bottom = self.height - BOTTOM - self.stagger + (0 if x.ticks else LINE_HEIGHT)
        self.marks: list[Mark] = []
        self.notes: list[Label] = []
        self.badges: list[Label] = []

    def across(self, value: float) -> float:
        return round(self.left + self.x.fraction(value) * (self.right - self.left), 1)

    def up(self, value: float) -> float:
        return round(self.bottom - self.y.fraction(value) * (self.bottom - self.top), 1)

    def bars(self, edges: Sequence[float], heights: Sequence[float], role: str = "bars") -> None:
        spans = pairwise(map(self.across, edges))
        outlines = (
            f"M{start} {self.bottom}V{self.up(height)}H{end}V{self.bottom}z"
            for (start, end), height in zip(spans, heights, strict=True)
            if height
        )
        self.marks.append(Mark(role, "".join(outlines)))

    def line(self, points: Iterable[Point], role: str = "line") -> None:
        corners = (f"{self.across(x)} {self.up(y)}" for x, y in points)
        self.marks.append(Mark(role, "M" + "L".join(corners)))

    def dots(self, points: Iterable[Point], role: str = "dots", series: int = 0) -> None:
        """Each dot is a stroke of almost no length, whose cap gives it its shape."""
        places = dict.fromkeys(f"M{self.across(x)} {self.up(y)}h.01" for x, y in points)
        self.marks.append(Mark(role, "".join(places), series))

    def upright(self, x: float, text: str) -> None:
        """A marked value on the horizontal axis."""
        self.line([(x, self.y.low), (x, self.y.high)], "rule")
        leftwards = self.x.fraction(x) > 0.5
        beside = self.across(x) + (-5 if leftwards else 5)
        self.notes.append(Label(beside, self.top + 11, text, "end" if leftwards else "start"))

    def level(self, y: float, text: str, *, above_a_curve: bool) -> None:
        """A marked value on the vertical axis, labelled where a rising curve leaves room."""
        self.line([(self.x.low, y), (self.x.high, y)], "rule")
        self.notes.append(
            Label(self.left + 5, self.up(y) - 5, text, "start")
            if above_a_curve
            else Label(self.right, self.up(y) + 14, text, "end")
        )
