"""Marks stand where their values say, and labels keep clear of each other."""

import re
from itertools import combinations
from math import dist
from types import SimpleNamespace

import numpy as np
import pytest

from auditor.report.document import charts
from auditor.report.document.plots import Axis
from auditor.separation.records import Profile
from auditor.structure.graph.summary import CurvePoint


def coordinates(plot, role):
    paths = (mark.path for mark in plot.marks if mark.role == role)
    return [[float(found) for found in re.findall(r"[\d.]+", path)] for path in paths]


@pytest.mark.parametrize(
    ("values", "whole", "ticks"),
    [
        ([0, 51], True, "0 20 40 60"),
        ([0, 1], True, "0 1"),
        ([0, 0], False, "0 0.2 0.4 0.6 0.8 1"),
        ([0.7, 1], False, "0.7 0.8 0.9 1"),
        ([-0.13, 0.5], False, "-0.2 0 0.2 0.4 0.6"),
        ([0, 29_000], True, "0 10,000 20,000 30,000"),
    ],
)
def test_ticks_are_round_and_cover_the_values(values, whole, ticks):
    assert [tick.text for tick in Axis.covering("", values, whole=whole).ticks] == ticks.split()


def test_the_valley_draws_the_counts_and_each_windows_mean_height():
    profile = Profile((0, 1, 2, 3, 4, 5), (8, 12, 2, 0, 6), ((0, 2), (2, 4), (4.5, 5)))
    plot = charts.valley(profile, "the gap", low=False)
    [bars], [band] = coordinates(plot, "bars"), coordinates(plot, "band")

    def rows(heights):
        return [(plot.bottom - y) / (plot.bottom - bars[2]) * 8 for y in heights]

    assert rows(bars[2::5]) == pytest.approx([8, 12, 2, 6], abs=0.02)
    levels = [line[1] for line in coordinates(plot, "level")]
    assert rows(levels) == pytest.approx([10, 1, 6], abs=0.02)
    assert (band[0], band[3]) == (plot.across(2), plot.across(4))


def test_thin_bars_are_joined_so_that_chance_does_not_look_like_a_gap():
    profile = Profile(tuple(range(32)), (9, 0) * 15 + (9,), ((0, 10), (10, 20), (20, 30)))
    plot = charts.valley(profile, "best candidate", low=False)
    [bars] = coordinates(plot, "bars")
    assert bars[2::5] == [plot.up(9)] * 15
    assert [line[1] for line in coordinates(plot, "level")] == [plot.up(9)] * 3


def test_cut_offs_near_one_get_labels_that_differ_and_do_not_touch():
    cutoffs = [0.9986, 0.9991, 0.999_999_7, 0.999_999_96, 1.0]
    graph = SimpleNamespace(curve=[CurvePoint(cutoff, 9, True, 0.5) for cutoff in cutoffs])
    plot = charts.modularity_curve(graph, noise=None)
    assert [tick.text for tick in plot.x.ticks] == [".9986", ".999", ".9999997", ".99999996", "1"]
    assert plot.stagger


def test_forty_segments_in_one_corner_each_get_a_badge_of_their_own():
    points = np.random.default_rng(0).normal(size=(400, 2))
    points[-1] = 1000
    segments = [SimpleNamespace(number=number + 3) for number in range(40)]
    record = SimpleNamespace(
        points=points,
        point_segments=np.arange(400) % 40 + 3,
        profiles=SimpleNamespace(segments=segments),
    )
    plot = charts.segment_map(record)
    assert [int(badge.text) for badge in plot.badges] == list(range(3, 43))
    assert min(dist(a[:2], b[:2]) for a, b in combinations(plot.badges, 2)) > 18
    assert all(
        plot.left < x < plot.right and plot.top < y < plot.bottom for x, y, *_ in plot.badges
    )
