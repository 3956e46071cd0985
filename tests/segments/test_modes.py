import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

import auditor
from auditor._utils.geometry import dips
from auditor.features.design import Design
from auditor.segments.mixture import Mixture
from auditor.segments.modes import split_by_mixture
from benchmarks import families
from benchmarks.families import frame, generate, planted


def cut(values, jump=0.0):
    rows = ((values - values.mean(axis=0)) / values.std(axis=0)).astype(np.float32)
    width = rows.shape[1]
    design = Design(np.arange(width), width, jump / values.std(axis=0), np.zeros(width))
    return split_by_mixture(rows, len(rows), design, 3)


def test_the_mixture_and_its_evidence_agree_with_scikit_learn():
    values, truth = planted(np.random.default_rng(0), 3000, groups=2, width=2, gap=5)
    values[truth == 1] *= 1.5
    ours = Mixture.fit(values, truth, np.zeros((2, 2)))
    theirs = GaussianMixture(2, means_init=ours.centres, tol=1e-6, random_state=0).fit(values)
    assert ours.centres == pytest.approx(theirs.means_, abs=0.01)
    assert ours.shapes == pytest.approx(theirs.covariances_, abs=0.02)
    # Ours leaves out the normal density's constant, and counts the last share as a parameter.
    evidence = ours.evidence(values) - 3000 * np.log(2 * np.pi) + np.log(3000) / 2
    assert evidence == pytest.approx(-theirs.bic(values) / 2, abs=0.5)


def test_the_pass_between_equal_hills_has_the_depth_that_the_normal_density_gives():
    hills = Mixture(np.full(2, 0.5), np.array([[0.0, 0], [3, 4]]), np.stack([np.eye(2)] * 2))
    depth = dips(np.exp(hills.log_density(hills.ridge(0, 1))), 0).max()
    assert depth == pytest.approx(1 - 2 * np.exp(-(2.5**2) / 2), abs=1e-4)


@pytest.mark.parametrize("index", range(4))
def test_sparse_groups_that_touch_a_dense_one_get_a_segment_each(index):
    table = generate(families.satellites, index, rows=250)
    truth = table.pop("truth")
    segments = auditor.audit(table).segments
    assert segments.nunique() == 5
    assert adjusted_rand_score(truth, segments) > 0.85


SINGLE = {
    "normal": lambda rng: rng.normal(size=(80, 4)),
    "flat": lambda rng: rng.random((150, 2)),
    "skewed": lambda rng: rng.gamma(3, size=(100, 3)),
    "heavy-tailed": lambda rng: rng.standard_t(4, (100, 2)),
    "ring": lambda rng: families.one_ring(rng, 150).to_numpy(),
    "horseshoe": lambda rng: families.horseshoe(rng, 150).to_numpy(),
}


@pytest.mark.parametrize("shape", SINGLE)
def test_one_group_is_seldom_cut_whatever_its_shape(shape):
    rng = np.random.default_rng(0)
    assert sum(cut(SINGLE[shape](rng)) is not None for _ in range(20)) <= 1


def test_the_steps_of_a_discrete_column_are_no_hills():
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.integers(2, size=100), rng.normal(size=100)])
    assert cut(values) is not None
    assert cut(values, jump=np.array([1.0, 0])) is None


def test_thin_arms_that_wind_round_each_other_are_told_apart_to_their_tips():
    turn = np.tile(np.linspace(1.5, 8, 130), 2)
    arm = np.repeat([0, 1], 130)
    angle = turn + np.pi * arm
    result = auditor.audit(frame(np.column_stack([turn * np.cos(angle), turn * np.sin(angle)])))
    assert adjusted_rand_score(arm, result.segments) == 1
