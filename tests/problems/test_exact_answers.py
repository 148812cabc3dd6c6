import numpy as np
import pytest
from scipy import stats

from course_utils import distance_from_exact, simulate_two_moons
from course_utils.problems.sky.summaries import pixel_histogram
from course_utils.problems.two_moons import exact_two_moons_posterior


def test_distance_is_the_gaussian_kl_in_log_A():
    z = np.random.default_rng(0).normal(size=(100_000, 2))

    def draws(z):
        return np.column_stack([np.exp(z[:, 0]), z[:, 1]])

    assert distance_from_exact(draws(z), draws(z + [1, 0])) == pytest.approx(0.5, abs=0.01)
    assert distance_from_exact(draws(z), draws(2 * z)) == pytest.approx(
        2 * np.log(2) - 0.75, abs=1e-4
    )


@pytest.mark.parametrize("shift, exact", [(0, True), (0.02, False)])
def test_two_moons_posterior_passes_sbc(shift, exact):
    rng = np.random.default_rng(0)
    theta = rng.uniform(-1, 1, (500, 2))
    draws = np.array(
        [exact_two_moons_posterior(x, 200, rng) for x in simulate_two_moons(theta, rng)]
    )
    statistics = (lambda t: t[..., 0], lambda t: t[..., 1] - t[..., 0], lambda t: np.abs(t.sum(-1)))
    ranks = [(f(draws + [shift, 0]) < f(theta)[:, None]).mean(1) for f in statistics]
    assert (stats.kstest(ranks, "uniform", axis=1).pvalue.min() > 1e-3) == exact


def test_an_impossible_two_moons_observation_is_refused():
    with pytest.raises(ValueError, match="Almost no θ"):
        exact_two_moons_posterior([5, 5], 100)


def test_pixel_histogram():
    assert pixel_histogram([[0, 0, 1], [4, 5, 999]], [0, 1, 5]).tolist() == [2, 2, 2]
