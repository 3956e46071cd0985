"""A mixture of normal components in a few dimensions, and the saddles between its components.

scikit-learn's mixture takes no prior on the shapes, which components of a dozen rows need.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from auditor._utils.arrays import Floats, Ints

#: Each component's shape is drawn towards the common shape as if by this many rows.
PRIOR_ROWS = 4
MOST_ROUNDS = 15
#: In log-likelihood. Smaller gains cannot change which mixture is chosen.
CONVERGED = 0.1
#: Shares of the way from one component to another at which the density is read.
STEPS = np.linspace(0, 1, 25)[:, None]


@dataclass(frozen=True)
class Mixture:
    shares: Floats
    centres: Floats
    shapes: Floats

    @classmethod
    def fit(cls, points: Floats, start: Ints, floor: Floats) -> Self:
        """Expectation-maximisation from a division. `floor` is added to every covariance."""
        members = (start == np.arange(start.max() + 1)[:, None]).astype(float)
        before = -np.inf
        for _ in range(MOST_ROUNDS):
            sizes = members.sum(axis=1) + 1e-9
            centres = members @ points / sizes[:, None]
            offsets = points - centres[:, None]
            scatter = (offsets * members[..., None]).transpose(0, 2, 1) @ offsets
            scatter += PRIOR_ROWS * scatter.sum(axis=0) / len(points)
            shapes = scatter / (sizes + PRIOR_ROWS)[:, None, None] + floor
            mixture = cls(sizes / len(points), centres, shapes)
            each = mixture._log_densities(points)
            together = np.logaddexp.reduce(each)
            if together.sum() < before + CONVERGED:
                break
            members, before = np.exp(each - together), together.sum()
        return mixture

    def log_density(self, points: Floats) -> Floats:
        """Up to a constant."""
        density: Floats = np.logaddexp.reduce(self._log_densities(points))
        return density

    def likeliest(self, points: Floats) -> Ints:
        components: Ints = self._log_densities(points).argmax(axis=0)
        return components

    def evidence(self, points: Floats) -> float:
        """The log-likelihood less Schwarz's price for the parameters."""
        components, axes = self.centres.shape
        parameters = components * (axes + 1) * (axes + 2) / 2
        return float(self.log_density(points).sum() - parameters / 2 * np.log(len(points)))

    def ridge(self, first: int, second: int) -> Floats:
        """Points along the highest path between two components (Ray and Lindsay, 2005)."""
        pair, weights = [first, second], np.hstack([1 - STEPS, STEPS])
        precisions = np.linalg.inv(self.shapes[pair])
        pulls = precisions @ self.centres[pair, :, None]
        blended = (np.tensordot(weights, part, 1) for part in (precisions, pulls))
        return np.asarray(np.linalg.solve(*blended)[..., 0], float)

    def chord(self, first: int, second: int) -> Floats:
        """Points along the straight path between two components."""
        chord: Floats = (1 - STEPS) * self.centres[first] + STEPS * self.centres[second]
        return chord

    def _log_densities(self, points: Floats) -> Floats:
        offsets = points - self.centres[:, None]
        squares = ((offsets @ np.linalg.inv(self.shapes)) * offsets).sum(axis=2)
        heights = np.log(self.shares) - np.linalg.slogdet(self.shapes)[1] / 2
        densities: Floats = heights[:, None] - squares / 2
        return densities
