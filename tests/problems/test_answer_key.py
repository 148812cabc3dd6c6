import numpy as np
import pytest
from scipy import stats

from course_utils import Sky, exact_source_posterior, simulate_sources
from course_utils.problems.sky.answer_key import convergence
from course_utils.problems.sky.chain import Chain

SMALL = Sky(size=8, A_range=(0.5, 8))


def test_without_a_likelihood_it_returns_the_prior():
    dark = Sky(size=6, A_range=(1, 12), exposure=0)  # the sources then add nothing to the map
    chain = Chain(np.ones((6, 6)), (2, -2), 0, dark)
    quantiles = []
    for _ in range(2000):
        (A, n), z = chain.run(25).theta, chain.z
        quantiles.extend((z[:, 0] ** (n + 1) - 1) / (100 ** (n + 1) - 1))
    A, n, N = chain.trace[::25].T
    assert stats.kstest(A, stats.uniform(1, 11).cdf).statistic < 0.05
    assert stats.kstest(n, stats.uniform(-2.2, 1.4).cdf).statistic < 0.05
    assert stats.kstest(quantiles, "uniform").statistic < 0.012
    assert N.mean() == pytest.approx(dark.mean_sources(A, n).mean(), rel=0.02)
    lit = Chain(np.ones((6, 6)), (2, -2), 0, Sky(size=6, A_range=(1, 12))).run(2000)
    assert stats.kstest(lit.trace[:, 0], stats.uniform(1, 11).cdf).statistic > 0.2


@pytest.mark.parametrize("psf_sigma, calibrated", [(1.0, True), (2.0, False)])
def test_sbc_on_a_small_field(psf_sigma, calibrated):
    rng, ranks = np.random.default_rng(0), []
    assumed = Sky(size=8, A_range=(0.5, 8), psf_sigma=1 / psf_sigma)
    for A, n in SMALL.draw_parameters(300 if calibrated else 100, rng):
        z = SMALL.draw_catalogue(A, n, rng)
        trace = Chain(rng.poisson(SMALL.rate_map(*z)), (4, -1.5), rng, assumed).run(500).trace[100:]
        trace[:, 2] += rng.random(len(trace))  # breaks ties in N
        ranks.append((trace < [A, n, len(z.S) + rng.random()]).mean(0))
    assert (stats.kstest(ranks, "uniform").pvalue.min() > 1e-3) == calibrated


def test_default_call_is_seeded_and_takes_any_settings():
    settings = {"size": 8, "A_range": (0.5, 8), "background": 0, "psf_sigma": 0.4}
    x = simulate_sources(4, -1.2, 0, **settings)
    draws = exact_source_posterior(x, 1, **settings)
    assert draws.shape == (4000, 2) and (draws >= SMALL.bounds[0]).all()
    assert np.array_equal(draws, exact_source_posterior(x[None].tolist(), 1, **settings))


def test_an_unconverged_run_is_refused():
    with pytest.raises(RuntimeError, match="did not converge"):
        exact_source_posterior(simulate_sources(rng=0), 0, max_sweeps=100)
    draws = np.random.default_rng(0).normal(size=(1000, 4, 2))
    assert convergence(draws)[0] < 1.01 < convergence(draws + np.arange(4)[:, None] / 4)[0]


@pytest.mark.parametrize(
    "x, cause",
    [
        (np.ones((8, 8)), "shape"),
        (np.full((64, 64), 0.5), "whole"),
        (np.full((64, 64), np.nan), "NaN"),
        (np.full((64, 64), 10**6), "brighter"),
    ],
)
def test_bad_maps(x, cause):
    with pytest.raises(ValueError, match=cause):
        exact_source_posterior(x)
