"""Is there a valley between groups? Splits of the rows are tried until the answer is settled."""

from collections.abc import Iterator

import numpy as np

from auditor._utils.arrays import Floats
from auditor.features import Design
from auditor.separation.combining import combine
from auditor.separation.dip import dip_trial
from auditor.separation.proposals import Proposal
from auditor.separation.records import Profile, Separation
from auditor.separation.trials import Trial, run_trial

#: Two equal groups ten standard deviations apart pass reliably from this many rows on.
ROWS_FOR_A_CLEAN_GAP = 28
#: With fewer rows than this, a half cannot hold two sides at all.
FEWEST_ROWS = 12
#: Splits are added, each tried both ways, until the mean score is this many standard errors from
#: the score that the default rule needs. That spends the time where the seed could matter.
SETTLED, DECISIVE_SCORE = 3.5, 1.4
#: Later splits could hardly lift a p-value from here to any rule's threshold.
BEYOND_DOUBT = 1e-6
#: The least that the scores of two trials on one table are taken to vary by.
TRIAL_SPREAD = 0.9
#: Small tables vary most from split to split, and their splits cost least.
MOST_SPLITS, ROWS_OVER_SPLITS = 24, 16_000
#: With fewer rows, one unlucky split can hide the groups from both of its halves.
ONE_SPLIT_ROWS = 400
#: The dip's p-value is divided by this, which leaves the rest of each level to the hold-out test.
#: That test's bound is so loose that it takes far less, even on flat populations.
DIP_SHARE = 0.75
#: Where groups touch, chance shows a ridge in up to this share of the trials. More are believed.
CHANCE_RIDGES = 0.15
#: A ridge across a valley this deep marks a bent shape. Overlapping groups of unequal spread also
#: show ridges now and then, across shallower ones, so those count half.
DEEP = 0.57
#: Once twice the chance share of the trials meet a ridge, the rest count only if their valley is
#: nearly empty: they have most likely cut the same bent shape and missed its ridge.
NEARLY_EMPTY = 0.85


def measure_separation(
    matrix: Floats,
    design: Design,
    smallest: float,
    rng: np.random.Generator,
    most: int = MOST_SPLITS,
) -> tuple[Separation, Proposal | None]:
    """Tests independent rows, in at most `most` splits. Also gives the strongest cut that held."""
    if len(matrix) < FEWEST_ROWS or not matrix.any():
        return Separation(1.0, 0.0, (), len(matrix), ROWS_FOR_A_CLEAN_GAP, None), None
    # What is left of a series is this short, and its dips are the series' own drift.
    few = len(matrix) < ROWS_FOR_A_CLEAN_GAP
    dip_p_value, dip = (not few and dip_trial(matrix, design, smallest, rng)) or (1.0, None)
    trials: list[Trial] = []
    for pair in _split_trials(matrix, design, smallest, rng, most):
        trials += pair
        counted = _without_bends(trials)
        beyond_doubt = combine([trial.score for trial in counted]) < BEYOND_DOUBT
        settled = _settled(_without_ridges(trials)) and _settled(counted)
        settled &= len(trials) > 2 or len(matrix) >= ONE_SPLIT_ROWS
        if dip_p_value < 0.1 * DIP_SHARE:
            # The dip decides, so the splits need only show whether the shape is bent.
            settled = (settled and beyond_doubt) or len(trials) >= MOST_SPLITS / 3
        if settled or (beyond_doubt and len(trials) > 4):
            break
    ranked = sorted(counted, key=lambda trial: -trial.score)
    scores = tuple(trial.score for trial in counted)
    # Where groups are many or faint, some trials miss them, and say nothing of their depth.
    depth = float(np.mean([trial.depth for trial in ranked[: len(ranked) // 2]]))
    p_value = combine(scores)
    if (
        dip
        and dip_p_value / DIP_SHARE < min(p_value, 0.5)
        and p_value > 1e-3
        and np.mean([trial.ridged for trial in trials]) < 2 * CHANCE_RIDGES
    ):
        p_value, depth, ranked = dip_p_value / DIP_SHARE, dip.depth, [dip]
    profile = _profile(ranked[(len(ranked) - 1) // 2])
    separation = Separation(
        max(p_value, 1e-16), depth, scores, len(matrix), ROWS_FOR_A_CLEAN_GAP, profile
    )
    return separation, ranked[0].proposal if ranked[0].score > 0 else None


def _is_bent(trials: list[Trial]) -> bool:
    bends = [trial.ridged * (1 if trial.depth >= DEEP else 0.5) for trial in trials]
    return bool(np.mean(bends) >= 2 * CHANCE_RIDGES)


def _without_ridges(trials: list[Trial]) -> list[Trial]:
    if np.mean([trial.ridged for trial in trials]) < CHANCE_RIDGES:
        return trials
    return [trial.set_aside() if trial.ridged else trial for trial in trials]


def _without_bends(trials: list[Trial]) -> list[Trial]:
    if not _is_bent(trials):
        return _without_ridges(trials)
    return [t if t.depth >= NEARLY_EMPTY and not t.ridged else t.set_aside() for t in trials]


def _split_trials(
    matrix: Floats, design: Design, smallest: float, rng: np.random.Generator, splits: int
) -> Iterator[list[Trial]]:
    splits = min(splits, max(MOST_SPLITS // 4, ROWS_OVER_SPLITS // len(matrix)))
    for _ in range(splits):
        first, second = np.array_split(matrix[rng.permutation(len(matrix))], 2)
        ways = (first, second), (second, first)
        yield [run_trial(*halves, design, smallest, rng) for halves in ways]


def _settled(trials: list[Trial]) -> bool:
    # A valley with rows in it gets a second split, in case the first missed a ridge.
    highest = [5 if trial.depth >= NEARLY_EMPTY else SETTLED for trial in trials]
    scores = np.clip([trial.score for trial in trials], -2, highest)
    error = max(TRIAL_SPREAD, float(np.std(scores, ddof=1))) / np.sqrt(len(scores))
    return bool(abs(np.mean(scores) - DECISIVE_SCORE) > SETTLED * error)


def _profile(trial: Trial) -> Profile | None:
    if trial.proposal is None or not len(trial.held_out):
        return None
    edges = trial.proposal.windows.edges
    low, high = np.quantile(trial.held_out, [0.01, 0.99])
    # A margin lets the outer hills come down to the ground.
    low, high = low - (high - low) / 12, high + (high - low) / 12
    # Further out than this, the valley would shrink from sight.
    reach = 2.5 * (edges[-1] - edges[0])
    shown = np.clip(low, edges[0] - reach, edges[0]), np.clip(high, edges[-1], edges[-1] + reach)
    bins = int(np.clip(2 * np.sqrt(len(trial.held_out)), 12, 40))
    counts, borders = np.histogram(trial.held_out.astype(float), bins, shown)
    windows = tuple((start, end) for start, end in edges.reshape(3, 2).tolist())
    return Profile(tuple(borders.tolist()), tuple(counts.tolist()), windows)
