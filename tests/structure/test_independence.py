"""The embedding, the graph and the clusterers owe nothing to the separation test, or the caller."""

import random
from concurrent.futures import ThreadPoolExecutor

import igraph
import numpy as np
import pytest
import torch
from threadpoolctl import threadpool_info

import auditor
from auditor.separation import Separation, finding
from auditor.structure import Partition
from auditor.structure.agreement import agreement
from benchmarks.families import cloud, frame, planted

TABLE = frame(planted(np.random.default_rng(0), 300, gap=9)[0])


def evidence(result):
    stages = ("embedding.", "graph.", "agreement.", "tendency.")
    return {name: value for name, value in result.metrics.items() if name.startswith(stages)}


@pytest.fixture(scope="module")
def plain():
    return auditor.audit(TABLE)


def test_the_values_stay_when_the_separation_test_finds_nothing(plain, monkeypatch):
    nothing = Separation(1.0, 0.0, (), len(TABLE), 28, None), None
    monkeypatch.setattr(finding, "measure_separation", lambda *arguments: nothing)
    blind = auditor.audit(TABLE)
    assert (plain.verdict, blind.verdict) == ("pass", "fail")
    assert evidence(blind) == evidence(plain)
    assert (blind.points == plain.points).all()
    assert any("agree on a division, but no gap" in each for each in blind.reasons)


def test_groups_agree_far_more_than_one_population_of_their_shape(plain):
    assert plain.metrics["agreement.fmi"] > 0.9 > 0.6 > plain.metrics["agreement.noise_fmi"]


def test_one_population_scores_about_what_its_reference_does():
    metrics = auditor.audit(frame(cloud(np.random.default_rng(0), 600, 4, 0.3))).metrics
    assert metrics["graph.modularity"] == pytest.approx(metrics["graph.noise_modularity"], abs=0.06)
    assert metrics["agreement.fmi"] < 0.6


def test_random_cells_and_undivided_rows_do_not_agree():
    def agreed(centroid, density):
        found = Partition("a", "centroid", centroid), Partition("b", "density", density)
        return agreement(found)

    groups, cells = np.arange(1000) % 2, np.random.default_rng(0).integers(20, size=1000)
    assert agreed(groups, groups) == pytest.approx({"nmi": 1, "fmi": 1})
    assert max(agreed(groups, cells).values()) < 0.2
    assert agreed(groups, 0 * groups) == {"nmi": 0, "fmi": 0}


@pytest.mark.parametrize("width", [1, 2, 5])
def test_hopkins_is_a_half_on_uniform_columns(width):
    table = frame(np.random.default_rng(0).random((1000, width)))
    assert auditor.audit(table).metrics["tendency.hopkins"] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(
    "mode",
    [
        torch.inference_mode,
        torch.no_grad,
        lambda: torch.autocast("cpu"),
        lambda: torch.device("meta"),
    ],
)
def test_the_callers_torch_modes_change_nothing(plain, mode):
    with mode():
        assert evidence(auditor.audit(TABLE)) == evidence(plain)


def test_the_callers_default_type_changes_nothing(plain):
    torch.set_default_dtype(torch.float64)
    try:
        assert evidence(auditor.audit(TABLE)) == evidence(plain)
        assert torch.get_default_dtype() == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)


def test_igraph_keeps_the_callers_generator_and_its_state():
    def edges_after(work):
        igraph.set_random_number_generator(random.Random(1))
        work()
        return igraph.Graph.Erdos_Renyi(30, 0.2).get_edgelist()

    try:
        assert edges_after(lambda: auditor.audit(TABLE)) == edges_after(lambda: None)
    finally:
        igraph.set_random_number_generator(random)


def test_audits_in_several_threads_give_the_same_result_and_the_threads_back(plain):
    def threads():
        return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]

    before = threads()
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(auditor.audit, [TABLE, TABLE]))
    assert [evidence(result) for result in results] == [evidence(plain)] * 2
    assert threads() == before
