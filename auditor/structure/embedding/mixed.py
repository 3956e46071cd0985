"""Embeds rows with the AutoEmbedder, then keeps the components that hold 95% of the variance."""

import numpy as np
import torch
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from torch import Tensor

from auditor._utils.arrays import Floats
from auditor._utils.geometry import nearest_neighbours
from auditor.features import Design
from auditor.structure.embedding.linear import linear_view
from auditor.structure.embedding.network import AutoEmbedder, plain_torch
from auditor.structure.projection import FARTHEST, principal

HIDDEN = 48
WIDEST_EMBEDDING = 8
#: The network's time is quadratic in its columns, so it takes only the variables of so many.
WIDEST_INPUT = 200
#: The network only corrects a linear view, so a short, brisk training is enough.
STEPS = 60
BATCH = 128
RATE = 0.03
NEIGHBOURS = 10
AVERAGINGS = 3
#: In units of the view's own radius.
ISLAND_RADIUS = 1.5
#: How hard a code is drawn to its settled place. Rebuilding the rows alone brings their noise back.
PULL = 10.0


@plain_torch()
def embed(rows: Floats, design: Design, seed: int) -> Floats:
    """Embeds encoded rows without blanks, starting from a linear view of them.

    The network learns a correction to that view. Each column counts by how much of it the view
    explains, so that free categories and noise do not drown the columns with structure.
    """
    rows = rows.clip(-FARTHEST, FARTHEST)
    linear = linear_view(rows, design)
    linear -= linear.mean(axis=0)
    linear /= max(np.sqrt((linear**2).sum(axis=1).mean()), 1e-9)
    shares = _weights(rows, linear, design)
    heaviest = np.argsort(-shares, kind="stable")[:WIDEST_INPUT]
    kept = np.isin(design.variable, design.variable[heaviest])
    rows, design, weights = rows[:, kept], design.keeping(kept), torch.from_numpy(shares[kept])
    target = torch.from_numpy(_settled(linear))
    start = torch.from_numpy(np.pad(linear, ((0, 0), (0, target.shape[1] - linear.shape[1]))))
    inputs = torch.from_numpy(_with_plain_indicators(rows, design))

    levels = np.bincount(design.variable)[design.numbers :].tolist()
    widths = [min(count + 1, WIDEST_EMBEDDING) for count in levels]
    network = AutoEmbedder(design.numbers, levels, widths, HIDDEN, start.shape[1], seed)
    # With its last layer at zero, the network starts as the linear view.
    network.encoder[-2].data.zero_()
    scaled = inputs * (weights / weights.max()).sqrt()

    def code_of(positions: Tensor) -> Tensor:
        return start[positions] + network.encode(scaled[positions])

    def loss_of(drawn: Tensor) -> Tensor:
        code = code_of(drawn)
        astray = (code - target[drawn]).square().sum(dim=1).mean()
        return network.loss(code, inputs[drawn], weights) + PULL * astray

    network.train(loss_of, len(rows), STEPS, BATCH, RATE)
    with torch.no_grad():
        return principal(code_of(torch.arange(len(rows))).numpy())


def _weights(rows: Floats, linear: Floats, design: Design) -> Floats:
    """For each column, how much of its variable the view explains. Variables sum to 1."""
    centred = rows - rows.mean(axis=0)
    explained = np.add.reduceat(
        ((np.linalg.qr(linear)[0].T @ centred) ** 2).sum(axis=0), design.starts
    )
    shares = (
        explained / np.add.reduceat((centred**2).sum(axis=0), design.starts).clip(min=1e-9) + 1e-6
    )
    weights: Floats = (shares / shares.sum())[design.variable].astype(np.float32)
    return weights


def _settled(points: Floats) -> Floats:
    """Where each row's code is drawn: the mean of its neighbours, and a place for its island.

    Averaging tightens groups. Islands of the neighbour graph are set round a circle on two more
    axes, which takes apart shapes that wind round each other.
    """
    near, _ = nearest_neighbours(points, points, NEIGHBOURS)
    count = near.shape[1]
    starts = np.arange(0, near.size + 1, count)
    links = csr_array((np.ones(near.size), near.ravel(), starts), shape=(len(points), len(points)))
    links = links + links.T
    for _ in range(AVERAGINGS):
        points = links @ points / links.sum(axis=1)[:, None]
    islands, island = connected_components(links, directed=False)
    angles = 2 * np.pi * island / islands
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.hstack([points, ISLAND_RADIUS * (circle - circle.mean(axis=0))]).astype(np.float32)


def _with_plain_indicators(rows: Floats, design: Design) -> Floats:
    return np.hstack([rows[:, : design.numbers], rows[:, design.numbers :] > 0])
