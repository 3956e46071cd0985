"""A self-organising map (Kohonen, 1982), trained on small batches of rows."""

import numpy as np

from auditor._utils.arrays import Floats
from auditor._utils.geometry import nearest, squared_distances

#: The rate of the SOM-GKA in the AP-GKAs paper.
LEARNING_RATE = 0.25
STEPS = 60
BATCH_ROWS = 128
#: In grid steps. So narrow that only the winner moves: the map ends as competitive learning.
FINAL_RADIUS = 0.1


def train_map(points: Floats, units: int, generator: np.random.Generator) -> Floats:
    """The weights of `units` units, which fill a near-square grid row by row."""
    side = int(np.ceil(np.sqrt(units)))
    grid = np.column_stack(np.divmod(np.arange(units), side)).astype(float)
    apart = squared_distances(grid, grid)
    weights = points[generator.choice(len(points), units, replace=False)]
    batches = generator.integers(len(points), size=(STEPS, BATCH_ROWS))
    for radius, rows in zip(np.geomspace(side / 2, FINAL_RADIUS, STEPS), batches, strict=True):
        batch = points[rows]
        pull = np.exp(-apart / (2 * radius**2))[:, nearest(batch, weights)]
        total = pull.sum(axis=1, keepdims=True)
        weights += LEARNING_RATE * (pull @ batch - total * weights) / np.maximum(total, 1)
    return weights
