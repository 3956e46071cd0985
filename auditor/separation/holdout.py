"""The separation test: is there a valley between groups, on rows that had no part in finding it?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from auditor._utils.arrays import Floats
from auditor.features import Design, Encoded
from auditor.metrics import Measure
from auditor.separation.combining import combine
from auditor.separation.cuts import View
from auditor.separation.records import Profile, Separation
from auditor.separation.trials import Trial, run_trial

#: Two equal groups ten standard deviations apart pass reliably from this many rows on.
ROWS_FOR_A_CLEAN_GAP = 28
#: With fewer rows than this, a half cannot hold two sides at all.
FEWEST_ROWS = 12
#: Splits are added, each tried both ways, until the mean score is this many standard errors from
#: the score that the default rule needs. That spends the time where the seed could matter.
SETTLED = 3.5
DECISIVE_SCORE = 1.4
#: The least that the scores of two trials on one table are taken to vary by.
TRIAL_SPREAD = 0.9
#: Scores beyond these settle no sooner. A valley with rows in it gets a second split, in case the
#: first missed a neck.
LOWEST, HIGHEST_PEOPLED, HIGHEST_EMPTY = -2, 3.5, 5
#: Small tables vary most from split to split, and their splits cost least.
MOST_SPLITS = 80
MOST_SPLITS_OF_LARGE = 8
ROWS_OVER_SPLITS = 16_000
#: Where groups touch, chance shows a neck in up to this share of the trials. More are believed.
CHANCE_NECKS = 0.15
#: A neck across a valley this deep marks a bent shape. Overlapping groups of unequal spread also
#: show necks now and then, across shallower ones, so those count half.
DEEP = 0.57
#: Once this share of the trials meet a neck, the rest count only if their valley is nearly empty:
#: they have most likely cut the same bent shape and missed its neck.
BENT_SHARE = 0.3
NEARLY_EMPTY = 0.85
#: Between readings with p-values above this, the first that has enough rows is kept.
SAYS_NOTHING = 0.15
PROFILE_BINS = 40
#: The picture goes at most this many spans of the windows beyond them, so the valley stays visible.
PROFILE_REACH = 2.5


@dataclass(frozen=True)
class Valley:
    encoded: Encoded
    separation: Separation
    view: View | None
    rng: np.random.Generator

    @property
    def measures(self) -> dict[str, Measure]:
        return {
            "table.entities": self.separation.rows,
            "quality.derived_columns": len(self.encoded.derived),
            "separation.p_value": self.separation.p_value,
            "separation.depth": self.separation.depth,
            "separation.rows_needed": self.separation.rows_needed,
        }


def find_valley(candidates: list[Encoded], smallest: float, seed: int) -> Valley:
    """Tests each encoding of a table and keeps the most telling. Its p-value pays for all."""
    rng = np.random.default_rng(seed)
    tested = [
        (
            encoded,
            *measure_separation(
                encoded.matrix[encoded.independent], encoded.encoder.design, smallest, rng
            ),
        )
        for encoded in candidates
    ]

    def doubt(separation: Separation) -> tuple[float, bool]:
        return min(separation.p_value, SAYS_NOTHING), separation.rows < separation.rows_needed

    encoded, separation, view = min(tested, key=lambda each: doubt(each[1]))
    p_value = min(1.0, len(tested) * separation.p_value)
    return Valley(encoded, replace(separation, p_value=p_value), view, rng)


def measure_separation(
    matrix: Floats,
    design: Design,
    smallest: float,
    rng: np.random.Generator,
    most: int = MOST_SPLITS,
) -> tuple[Separation, View | None]:
    """Tests independent rows. Also gives the view of the strongest cut, if any held."""
    trials: list[Trial] = []
    counted = trials
    for pair in _split_trials(matrix, design, smallest, rng, most):
        trials += pair
        counted = _without_bends(trials)
        if _settled(_without_necks(trials)) and _settled(counted):
            break
    ranked = sorted(counted, key=lambda trial: -trial.score)
    scores = tuple(trial.score for trial in counted)
    separation = Separation(
        p_value=combine(scores) if trials else 1.0,
        depth=float(np.mean([trial.depth for trial in counted])) if trials else 0.0,
        scores=scores,
        rows=len(matrix),
        rows_needed=ROWS_FOR_A_CLEAN_GAP,
        profile=_profile(ranked[(len(ranked) - 1) // 2]) if trials else None,
    )
    held = (trial.proposal.cut.view for trial in ranked if trial.proposal and trial.score > 0)
    return separation, next(held, None)


def _without_necks(trials: list[Trial]) -> list[Trial]:
    if np.mean([trial.necked for trial in trials]) < CHANCE_NECKS:
        return trials
    return [trial.set_aside() if trial.necked else trial for trial in trials]


def _without_bends(trials: list[Trial]) -> list[Trial]:
    bends = [trial.necked * (1 if trial.depth >= DEEP else 0.5) for trial in trials]
    if np.mean(bends) < BENT_SHARE:
        return _without_necks(trials)
    return [t if t.depth >= NEARLY_EMPTY and not t.necked else t.set_aside() for t in trials]


def _split_trials(
    matrix: Floats, design: Design, smallest: float, rng: np.random.Generator, splits: int
) -> Iterator[list[Trial]]:
    splits = min(splits, max(MOST_SPLITS_OF_LARGE, ROWS_OVER_SPLITS // len(matrix)))
    for _ in range(splits if len(matrix) >= FEWEST_ROWS else 0):
        first, second = np.array_split(matrix[rng.permutation(len(matrix))], 2)
        ways = (first, second), (second, first)
        yield [run_trial(*halves, design, smallest, rng) for halves in ways]


def _settled(trials: list[Trial]) -> bool:
    highest = [HIGHEST_EMPTY if t.depth >= NEARLY_EMPTY else HIGHEST_PEOPLED for t in trials]
    scores = np.clip([trial.score for trial in trials], LOWEST, highest)
    error = max(TRIAL_SPREAD, float(np.std(scores, ddof=1))) / np.sqrt(len(scores))
    return bool(abs(np.mean(scores) - DECISIVE_SCORE) > SETTLED * error)


def _profile(trial: Trial) -> Profile | None:
    if trial.proposal is None:
        return None
    edges = trial.proposal.windows.edges
    low, high = np.quantile(trial.held_out, [0.01, 0.99])
    # A margin lets the outer hills come down to the ground.
    low, high = low - (high - low) / 12, high + (high - low) / 12
    reach = PROFILE_REACH * (edges[-1] - edges[0])
    shown = np.clip(low, edges[0] - reach, edges[0]), np.clip(high, edges[-1], edges[-1] + reach)
    bins = int(np.clip(2 * np.sqrt(len(trial.held_out)), 12, PROFILE_BINS))
    counts, borders = np.histogram(trial.held_out.astype(float), bins, shown)
    windows = tuple((start, end) for start, end in edges.reshape(3, 2).tolist())
    return Profile(tuple(borders.tolist()), tuple(counts.tolist()), windows)
