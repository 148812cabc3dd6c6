import numpy as np
import pytest
from cases import follows
from scipy import stats

from course_utils import rejection_abc


@pytest.mark.parametrize("wild", [1, 500])
def test_wild_summaries_do_not_drown_the_rest(wild):
    rng = np.random.default_rng(0)
    theta = rng.normal(size=20_000)
    s = np.column_stack([rng.normal(theta, 0.5), rng.normal(size=20_000)])
    s[:wild, 0] = 1e6
    draws = rejection_abc(theta, s, [1, 0], keep=300)
    assert follows(draws, stats.norm(0.8, 0.2**0.5), 0.1) and not follows(draws, stats.norm(), 0.1)


@pytest.mark.parametrize("order", [1, -1])
def test_ties_do_not_favour_the_first_rows(order):
    rng = np.random.default_rng(0)
    theta = np.sort(rng.random(20_000))[::order]
    s = rng.binomial(20, theta)
    assert follows(rejection_abc(theta, s, 6, keep=300), stats.beta(7, 15), 0.1)
    assert not follows(theta[s == 6][:300], stats.beta(7, 15), 0.1)


def test_units_and_constant_summaries_do_not_matter():
    theta = np.random.default_rng(0).random((500, 2))
    odd = np.column_stack([theta * [1e6, 1e-6], np.ones(500)])
    plain = rejection_abc(theta, theta, [0.5, 0.5], 9)
    assert np.array_equal(plain, rejection_abc(theta, odd, [5e5, 5e-7, 1], 9))
    with pytest.raises(ValueError, match="unlike any simulation"):
        rejection_abc(theta, theta, [0.5, 50])
