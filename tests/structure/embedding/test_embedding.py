import numpy as np
import pytest
import torch
from sklearn.cluster import KMeans
from sklearn.datasets import make_moons
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

from auditor.features.design import Design
from auditor.structure.embedding.mixed import embed
from auditor.structure.embedding.network import AutoEmbedder
from auditor.structure.projection import flat_map, principal


def test_the_components_are_those_of_scikit_learn():
    points = np.random.default_rng(0).normal(size=(200, 6)) * [5, 3, 2, 1, 0.3, 0.1]
    np.testing.assert_allclose(np.abs(principal(points)), np.abs(PCA(0.95).fit_transform(points)))


def test_the_loss_on_levels_is_torchs_cross_entropy():
    network = AutoEmbedder(0, [3], [4], hidden=8, code=2, seed=0)
    network.decoder[2].data.zero_()
    network.decoder[3].data = torch.tensor([0.5, -1.0, 2.0])
    levels = torch.tensor([0, 2, 3, 1])
    rows = torch.eye(4)[levels, :3]
    expected = torch.nn.functional.cross_entropy(torch.tensor([[0.5, -1, 2, 0]] * 4), levels)
    loss = network.loss(network.encode(rows), rows, torch.ones(3))
    assert loss.item() == pytest.approx(expected.item())


def test_the_network_takes_apart_shapes_that_k_means_cannot():
    values, truth = make_moons(400, noise=0.05, random_state=0)
    rows = ((values - values.mean(axis=0)) / values.std(axis=0)).astype(np.float32)
    design = Design(np.arange(2), 2, np.zeros(2), np.zeros(2))
    points = embed(rows, design, seed=0)

    def recovered(points):
        return adjusted_rand_score(truth, KMeans(2, random_state=0).fit_predict(points))

    assert recovered(rows) < 0.6
    assert recovered(points) > 0.95


def test_a_lone_component_is_mapped_beside_the_main_difference_that_it_leaves():
    rows = np.random.default_rng(0).normal(size=(500, 3)) * [2, 0.2, 1]
    second = flat_map(rows[:, :1], rows)[:, 1]
    assert abs(np.corrcoef(second, rows[:, 2])[0, 1]) > 0.99
