import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel

from relsim_core.models.kernel import ridge as kernel_ridge
from relsim_core.models.kernel.calibration import Calibration
from relsim_core.models.kernel.ridge import ExactRidge, LowRankRidge

RIDGE = 0.05
GROUPS = [np.array([3, 17]), np.array([0, 8, 29])]
LANDMARKS = 12


@pytest.fixture(params=["exact", "low rank", "low rank, by steps"])
def fitted(request, monkeypatch):
    """A regression on 30 points, the kernel that it stands for over 31, the last one's row, and the targets."""
    monkeypatch.setattr(kernel_ridge, "_BLOCK", 7)
    monkeypatch.setattr(kernel_ridge, "_STRIP", 4)
    random = np.random.default_rng(0)
    points, targets = random.normal(size=(31, 4)), random.normal(size=(30, 3))
    points[17] = points[3]
    gram = rbf_kernel(points, gamma=0.2)
    if request.param == "exact":
        return ExactRidge.of(gram[:30, :30], RIDGE, GROUPS), gram, gram[30, :30], targets
    rows, among = gram[:, :LANDMARKS], gram[:LANDMARKS, :LANDMARKS]
    nystrom = rows @ np.linalg.solve(among + kernel_ridge._JITTER * np.eye(LANDMARKS), rows.T)
    nystrom += np.eye(31) * (1 - np.diag(nystrom)[:30].mean())
    ridge = LowRankRidge.empty(among, rows[:30].copy(), RIDGE)
    if request.param == "low rank, by steps":
        for share in (0.1, 0.5, 0.2, 0.9):
            ridge.refit(random.random(30) < share, GROUPS)
    return ridge.refit(np.ones(30, bool), GROUPS), nystrom, rows[30], targets


def refit(gram, targets, keep, query):
    model = KernelRidge(alpha=RIDGE, kernel="precomputed").fit(gram[np.ix_(keep, keep)], targets[keep])
    return model.predict(gram[[query]][:, keep])[0]


def test_new_scores_match_scikit_learn_and_are_a_weighted_sum_of_targets(fitted):
    ridge, gram, row, targets = fitted
    expected = refit(gram, targets, np.arange(30), 30)
    np.testing.assert_allclose(row @ ridge.solve(targets).coefficients, expected, atol=1e-8)
    np.testing.assert_allclose(ridge.weights(row) @ targets, expected, atol=1e-8)


def test_closed_form_leave_one_out_equals_refitting(fitted):
    ridge, gram, _, targets = fitted
    for position in range(30):
        group = next((group for group in GROUPS if position in group), np.array([position]))
        keep = np.setdiff1d(np.arange(30), group)
        np.testing.assert_allclose(
            ridge.solve(targets).held_out[position], refit(gram, targets, keep, position), atol=1e-8
        )
        weights = ridge.held_out_weights(position)
        np.testing.assert_allclose(weights, refit(gram, np.eye(30), keep, position), atol=1e-8)


def test_calibration_recovers_the_probabilities_that_drew_the_labels():
    random = np.random.default_rng(0)
    scores = random.random((20_000, 5))
    truth = Calibration(np.array([8.0, 8, 3, 8, 8]), np.array([0, 0, 2.0, 0, 0])).probabilities(scores)
    targets = (truth.cumsum(axis=1) < random.random((len(scores), 1))).sum(axis=1)
    assert np.abs(Calibration.fit(scores, targets, negative=2).probabilities(scores) - truth).max() < 0.03


def test_calibration_never_turns_the_scores_upside_down():
    always_wrong = np.array([[0.0, 1], [1, 0]] * 50)
    probabilities = Calibration.fit(always_wrong, np.array([0, 1] * 50), None).probabilities(always_wrong)
    assert 0.5 < probabilities[0, 1] < 0.6
