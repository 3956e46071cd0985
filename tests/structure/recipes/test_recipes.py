import json

import numpy as np
import pandas as pd
import pytest

import auditor
from auditor.structure.recipes import paper


def noise(rows):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 4)), columns=list("abcd"))


@pytest.fixture(scope="module")
def on_noise():
    return auditor.audit(noise(300), "paper")


def test_the_paper_pack_passes_noise_says_so_and_claims_no_groups(on_noise):
    assert on_noise.verdict == "pass"
    assert any("passes pure noise" in reason for reason in on_noise.reasons)
    assert "no gap between groups was confirmed" in on_noise.reasons[0]
    assert set(on_noise.segments) == {0}


def test_the_result_holds_the_published_tables(on_noise, tmp_path):
    on_noise.write(tmp_path / "result.json")
    result = json.loads((tmp_path / "result.json").read_text())
    clusterers = {each["name"]: each for each in result["clusterers"]}
    on_graph = ["louvain", "greedy_modularity", "label_propagation"]
    expected = [f"{name}_{cutoff}" for cutoff in (0.25, 0.5, 0.75) for name in on_graph]
    assert list(clusterers) == ["dbscan", "kmeans", *expected]
    assert np.shape(result["agreement"]["nmi"]) == np.shape(result["agreement"]["fmi"]) == (11, 11)
    assert {sum(each["sizes"]) + each["noise"] for each in clusterers.values()} == {300}
    louvain = [clusterers[f"louvain_{cutoff}"]["indices"] for cutoff in (0.25, 0.5, 0.75)]
    assert louvain[0]["modularity"] < louvain[1]["modularity"] < louvain[2]["modularity"]
    assert min(louvain[2]["calinski_harabasz"], louvain[2]["davies_bouldin"]) > 0


def test_the_paper_recipe_samples_a_large_table(monkeypatch):
    monkeypatch.setattr(paper, "EMBEDDED_ROWS", 100)
    result = auditor.audit(noise(250), "paper")
    assert (result.metrics["table.rows"], result.metrics["graph.rows"]) == (250, 100)
    assert len(result.segments) == 250


@pytest.mark.parametrize("pack", ["default", "paper"])
def test_a_cutoff_that_disconnects_the_graph_cannot_pass_even_clear_groups(pack):
    groups = noise(200).add(np.arange(200) % 2 * 8, axis=0)
    mixed = auditor.audit(groups, pack, cutoffs=[0.1, 0.9999])
    assert (mixed.metrics["graph.cutoff"], mixed.graph.skipped_cutoffs) == (0.1, (0.9999,))
    alone = auditor.audit(groups, pack, cutoffs=[0.9999])
    assert alone.verdict == "inconclusive"
    assert any("disconnected at cut-off 0.9999" in reason for reason in alone.reasons)
