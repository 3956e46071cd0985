"""Three windows along a score, and the exact test that the middle one is the thinnest.

Under any density with one peak, the middle window is at least as dense as the thinner of the two
beside it, wherever the three lie and however wide they are.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, ndtri

from auditor._utils.arrays import Floats, Ints

#: The middle is tested against this share of a side, so that many rows do not promote a ripple.
RIPPLE = 0.9
#: Fewer rows could not, and need their power, so the allowance grows with the rows up to these.
RIPPLE_ROWS = 1000
BINS = 36
#: Rows added to the middle while choosing, so that a chance hole does not look like a gap.
DOUBT = 0.3
#: Counts are smoothed over this many bins, or SPARSE over the root of the rows if that is more.
SMOOTHING = 0.7
SPARSE = 14


@dataclass(frozen=True)
class Windows:
    #: Start and end of the left, middle and right window, in that order.
    edges: Floats
    #: The normal score that they reach on the rows that chose them.
    training_score: float

    def place(self, scores: Floats) -> Ints:
        """0, 1 or 2 for a row in the left, middle or right window, otherwise -1."""
        slot = np.searchsorted(self.edges, scores, side="right")
        return np.where(slot % 2 == 1, slot // 2, -1)

    @property
    def widths(self) -> Floats:
        return self.edges[1::2] - self.edges[::2]

    @property
    def valley(self) -> float:
        return float(self.edges[2:4].mean())

    def counts(self, scores: Floats) -> Ints:
        return np.bincount(self.place(scores) + 1, minlength=4)[1:]

    def depth(self, scores: Floats) -> float:
        left, middle, right = self.counts(scores) / self.widths
        return float(1 - middle / min(left, right)) if middle < min(left, right) else 0.0

    def test(self, scores: Floats) -> tuple[float, float]:
        """The normal score of the valley in these rows, and its depth."""
        counts, widths = self.counts(scores), self.widths
        middle = widths[1] * np.interp(len(scores), [0, RIPPLE_ROWS], [1, RIPPLE])
        chance = middle / (middle + widths[::2])
        return float(binomial_score(counts[1], counts[::2], chance).min()), self.depth(scores)


def binomial_score(middle: int, side: Ints, chance: Floats) -> Floats:
    """The normal score of so few rows in the middle, where each falls there with `chance`.

    A randomised binomial test gives an exactly normal score. This is that score's mean over the
    randomisation, which is no more spread out, and that is all that `combine` needs.
    """
    at_most = np.where(side > 0, betainc(np.maximum(side, 1), middle + 1, 1 - chance), 1)
    fewer = betainc(side + 1, middle, 1 - chance) if middle else np.zeros(len(side))
    low, high = (np.clip(p, 1e-300, 1 - 1e-12) for p in (fewer, at_most))
    height = [np.exp(-(ndtri(p) ** 2) / 2) / np.sqrt(2 * np.pi) for p in (low, high)]
    apart = high - low > 1e-9 * high
    scores: Floats = np.where(
        apart, (height[1] - height[0]) / np.where(apart, high - low, 1), -ndtri(high)
    )
    return scores


def _choices() -> tuple[Ints, Ints, Ints]:
    """Every middle window on the grid, and for each the windows to try on its left and right."""
    widths = (2, 3, 4, 6, 8, 11, 15, 20, 26)
    middles = np.array([(at, at + w) for w in widths for at in range(1, BINS - w, 1 + w // 10)])
    gap, width = np.array([(g, w) for g in (0, 1, 3) for w in (2, 4, 7, 12)]).T
    lefts = np.stack([middles[:, :1] - gap - width, middles[:, :1] - gap], axis=-1)
    rights = np.stack([middles[:, 1:] + gap, middles[:, 1:] + gap + width], axis=-1)
    return middles, lefts.clip((0, 1), BINS), rights.clip(0, (BINS - 1, BINS))


MIDDLES, LEFTS, RIGHTS = _choices()
APART = np.abs(np.arange(BINS)[:, None] - np.arange(BINS))


def choose_windows(
    scores: list[Floats], jitters: list[float], spans: list[tuple[float, float]], least: float
) -> list[Windows]:
    """The most promising windows for each jittered score, with `least` rows in each side."""
    if not scores:
        return []
    counts = np.empty((len(scores), 1, BINS + 2), np.float32)
    for row, (score, (low, high)) in enumerate(zip(scores, spans, strict=True)):
        bins = ((score - low) * (BINS / (high - low)) + 1).clip(0, BINS + 1).astype(int)
        counts[row] = np.bincount(bins, minlength=BINS + 2)
    counts = counts[..., 1:-1]
    # Other rows will not stop exactly where these do, least of all when these are few.
    doubt = np.maximum(SMOOTHING, SPARSE / np.sqrt(counts.sum(axis=(1, 2)) + 1))
    widths = np.hypot(doubt, np.array(jitters) * BINS / np.diff(spans)[:, 0])[:, None]
    kernels = np.exp(-((np.arange(BINS) / widths) ** 2) / 2) / (np.sqrt(2 * np.pi) * widths)
    counts = (counts @ kernels.astype(np.float32)[:, APART])[:, 0]
    below = np.pad(counts.cumsum(axis=1), ((0, 0), (1, 0)))
    middle = (below[:, MIDDLES[:, 1]] - below[:, MIDDLES[:, 0]])[..., None] + np.float32(DOUBT)
    width = RIPPLE * np.diff(MIDDLES)
    training_scores = []
    for sides in (LEFTS, RIGHTS):
        side = (below[:, sides[..., 1]] - below[:, sides[..., 0]]).clip(min=0)
        chance = (width / (width + np.diff(sides)[..., 0])).astype(np.float32)
        # Square roots steady the variance of counts, which makes this close to a normal score.
        training_score = 2 * (np.sqrt(side * chance) - np.sqrt(middle * (1 - chance)))
        training_scores.append(np.where(side >= least, training_score, -np.inf))
    weaker = np.minimum(training_scores[0].max(axis=2), training_scores[1].max(axis=2))
    chosen = []
    for row, (at, (low, high)) in enumerate(zip(weaker.argmax(axis=1), spans, strict=True)):
        left, right = (training_score[row, at].argmax() for training_score in training_scores)
        bins = np.concatenate([LEFTS[at, left], MIDDLES[at], RIGHTS[at, right]])
        chosen.append(Windows(low + bins * ((high - low) / BINS), float(weaker[row, at])))
    return chosen
