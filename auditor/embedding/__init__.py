"""Embeds rows with the AutoEmbedder, then keeps the components that hold 95% of the variance."""

import numpy as np
import torch
from torch import Tensor

from auditor.arrays import Floats
from auditor.embedding.network import AutoEmbedder
from auditor.encoding.encoder import Layout
from auditor.geometry import covariance, leading, squared_distances

KEPT_VARIANCE = 0.95
HIDDEN = 48
#: The code has room for this many dimensions beside the view's own.
SPARE_AXES = 2
WIDEST_EMBEDDING = 8
STEPS = 60
BATCH = 128
RATE = 0.01
NEIGHBOURS = 5
#: How hard the codes of neighbouring rows are drawn together, against rebuilding the rows.
PULL = 0.2
#: Outliers are pulled in to this many standard deviations, or they would own the loss.
FARTHEST = 6


def embed(rows: Floats, layout: Layout, axes: Floats, seed: int) -> Floats:
    """Embeds encoded rows without blanks, starting from their linear view along `axes`.

    The network learns a correction to that view. Each column counts by how much of it the view
    explains, so that free categories and noise do not drown the columns with structure.
    """
    rows = rows.clip(-FARTHEST, FARTHEST)
    linear = rows @ axes
    linear -= linear.mean(axis=0)
    linear /= max(np.sqrt((linear**2).sum(axis=1).mean()), 1e-9)
    start = torch.from_numpy(np.pad(linear, ((0, 0), (0, SPARE_AXES))))
    weights = torch.from_numpy(_weights(rows, linear, layout))
    neighbours = _neighbours(linear)
    inputs = torch.from_numpy(_with_plain_indicators(rows, layout))

    levels = np.bincount(layout.variable)[layout.numbers :].tolist()
    widths = [min(count + 1, WIDEST_EMBEDDING) for count in levels]
    network = AutoEmbedder(layout.numbers, levels, widths, HIDDEN, start.shape[1], seed)
    network.encoder[2].data.zero_()
    scale = (weights / weights.max()).sqrt()

    def code_of(positions: Tensor) -> Tensor:
        return start[positions] + network.encode(inputs[positions] * scale)

    def loss_of(drawn: Tensor) -> Tensor:
        which = torch.randint(neighbours.shape[1], drawn.shape, generator=network.generator)
        code, beside = code_of(torch.cat([drawn, neighbours[drawn, which]])).chunk(2)
        spread = code.var(dim=0).sum() + 1e-6
        apart = ((code - beside).square().sum(dim=1) / spread + 1e-4).sqrt().mean()
        return network.loss(code / spread.sqrt(), inputs[drawn], weights) + PULL * apart

    network.train(loss_of, len(rows), STEPS, BATCH, RATE)
    with torch.no_grad():
        return principal(code_of(torch.arange(len(rows))).numpy())


def principal(points: Floats) -> Floats:
    """The fewest principal components that keep 95% of the variance."""
    centred = points.astype(float) - points.mean(axis=0)
    variances, axes = leading(covariance(centred), points.shape[1])
    count = 1 + np.searchsorted(variances.clip(min=0).cumsum(), KEPT_VARIANCE * variances.sum())
    components: Floats = centred @ axes[:, :count]
    return components


def _weights(rows: Floats, linear: Floats, layout: Layout) -> Floats:
    """For each column its variable's share of variance in the view; over variables they sum to 1."""
    centred = rows - rows.mean(axis=0)
    explained = np.add.reduceat(
        ((np.linalg.qr(linear)[0].T @ centred) ** 2).sum(axis=0), layout.starts
    )
    shares = (
        explained / np.add.reduceat((centred**2).sum(axis=0), layout.starts).clip(min=1e-9) + 1e-6
    )
    weights: Floats = (shares / shares.sum())[layout.variable].astype(np.float32)
    return weights


def _neighbours(points: Floats) -> Tensor:
    squares = torch.from_numpy(squared_distances(points, points))
    return squares.fill_diagonal_(torch.inf).topk(min(NEIGHBOURS, len(points) - 1), largest=False)[
        1
    ]


def _with_plain_indicators(rows: Floats, layout: Layout) -> Floats:
    return np.hstack([rows[:, : layout.numbers], rows[:, layout.numbers :] > 0])
