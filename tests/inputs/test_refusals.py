"""Input that would give a wrong posterior is refused, and ordinary input is not."""

import numpy as np
import pytest
import torch
from cases import ALL, BOX, LIKELIHOODS, NORMAL, follows, pairs
from scipy import stats
from torch import distributions as D
from torch import nn

from course_utils import Sky, fit_nle, fit_npe, fit_nre, rejection_abc
from course_utils.inputs.columns import check_range, seen_range
from course_utils.inputs.priors import Prior
from course_utils.inputs.proposal import departure_from_prior


def test_failed_simulations():
    theta, x = pairs(BOX, 0.3, 200)
    x[:7, 0] = np.nan
    with pytest.warns(UserWarning, match="7 of 200"):
        assert fit_npe(theta, x, BOX, steps=5).sample((5,), x=[0, 0]).isfinite().all()
    for fit in fit_nle, fit_nre:
        with pytest.raises(ValueError, match="7 of 200.*bias"):
            fit(theta, x, BOX)


@ALL
def test_bad_input_names_its_cause(fit):
    theta, x = pairs(BOX, 0.3, 200)
    for arguments, cause in [
        ((theta[1:], x, BOX), "length"),
        ((theta[:, :1], x, BOX), "dimension"),
        ((theta * np.nan, x, BOX), "theta contains NaN"),
        ((theta[:5], x[:5], BOX), "at least 20"),
        ((theta, x, stats.norm()), "torch distribution"),
        ((theta, x, D.Poisson(torch.ones(2))), "continuous"),
    ]:
        with pytest.raises(ValueError, match=cause):
            fit(*arguments)
    posterior = fit(theta, x, BOX, steps=1)
    for shape, x_obs, cause in [
        ((5,), [0, np.nan], "NaN"),
        ((5,), [0, 0, 0], "shape"),
        ((10**9,), [0, 0], "draws"),
    ]:
        with pytest.raises(ValueError, match=cause):
            posterior.sample(shape, x=x_obs)


def test_nle_refuses_censored_data():
    theta, x = pairs(NORMAL, 1.0)
    with pytest.raises(ValueError, match="spike at 0.*fit_nre"):
        fit_nle(theta, x.clip(0), NORMAL)


@ALL
def test_an_observation_beyond_the_simulations(fit):
    prior = D.Uniform(-3.0, 3.0)
    posterior = fit(*pairs(prior, 0.5, 10_000), prior, rng=0, steps=300)
    for far in 6, -1e6, 1e300:
        with pytest.raises(ValueError, match="unlike any simulation"):
            posterior.sample((100,), x=far)
    assert follows(posterior.sample((2000,), x=4), stats.truncnorm(-14, -2, 4, 0.5), 0.15)


def test_a_posterior_that_leaks_away_is_not_piled_on_the_edge():
    theta, x = pairs(BOX, 0.01)
    posterior = fit_npe(theta, x @ [[1, 1], [1, -1]], BOX, rng=0, steps=50)
    with pytest.raises(ValueError, match="outside the prior"):
        posterior.sample((100,), x=[1.5, 1.5])  # each is common alone, but θ₁ would be 1.5
    with pytest.raises(ValueError, match="outside the prior"):
        posterior.log_prob([0.99, 0], x=[1.5, 1.5])


@pytest.mark.parametrize("count", [50, 1000, 20_000])
@pytest.mark.parametrize(
    "noise",
    [stats.norm(), stats.cauchy(), stats.lognorm(3), stats.poisson(0.01), stats.poisson(5)],
    ids=["normal", "cauchy", "lognormal", "rare", "counts"],
)
def test_thousands_of_fresh_simulations_are_in_range(noise, count):
    rng = np.random.default_rng(0)
    seen = seen_range(noise.rvs((count, 10), rng))
    check_range(noise.rvs((5000, 10), rng), seen, "x")
    with pytest.raises(ValueError, match="unlike any simulation"):
        check_range(np.full((1, 10), -1e200), seen, "x")


def test_npe_needs_theta_from_its_prior():
    theta, x = pairs(D.Normal(0.0, 1.0), 1.0)
    with pytest.raises(ValueError, match="not drawn from the prior"):
        fit_npe(theta, x, D.Uniform(-10.0, 10.0))
    with pytest.raises(ValueError, match="outside the prior"):
        fit_npe(theta, x, D.Uniform(-1.0, 1.0))


def test_what_counts_as_drawn_from_the_prior():
    prior, theta = Prior(NORMAL), torch.tensor(pairs(NORMAL, 1.0)[0]).double()
    grid = torch.tensor(stats.norm.ppf((np.arange(30) + 0.5) / 30))
    for fair in (
        theta,
        theta[theta[:, 0].argsort()],
        theta[:100].repeat(50, 1),
        torch.cat([theta[:250], -theta[:250], theta[:250].flip(1), -theta[:250].flip(1)]),
        torch.cartesian_prod(grid, grid),
    ):
        assert departure_from_prior(fair, prior) is None
    correlated = theta @ torch.tensor([[1, 0.5], [0, 0.75**0.5]]).double()
    for unfair in theta + 0.2, 1.4 * theta, theta[theta[:, 1] > -1], correlated:
        assert departure_from_prior(unfair, prior)


@LIKELIHOODS
def test_no_answer_for_a_prior_that_the_simulations_do_not_cover(fit):
    wide, rng = D.Uniform(-3.0, 3.0), np.random.default_rng(0)
    half = rng.uniform(0, 3, 2000)
    with_gap = rng.uniform(1, 3, 2000) * rng.choice([-1, 1], 2000)
    for theta, given, other in [
        (half, D.Uniform(0.0, 3.0), wide),
        (half, wide, None),
        (with_gap, wide, None),
        (rng.normal(size=2000), D.Uniform(-10.0, 10.0), None),
    ]:
        posterior = fit(theta, rng.normal(theta**2, 0.3), given, steps=1)
        with pytest.raises(ValueError, match="of the prior lies outside"):
            posterior.sample((9,), x=4, prior=other)
        with pytest.raises(ValueError, match="outside the training"):
            posterior.log_likelihood(np.linspace(-10, 3), x=4)


def test_a_new_prior_may_not_lead_the_posterior_outside():
    posterior = fit_nle(*pairs(BOX, 0.1), BOX, rng=0, steps=50)
    narrow = D.Normal(torch.zeros(2), 0.4)
    assert posterior.sample((100,), x=[0, 0], prior=narrow).abs().max() < 1
    with pytest.raises(ValueError, match="of the posterior lies outside"):
        posterior.sample((100,), x=[1.2, 0], prior=narrow)


@LIKELIHOODS
def test_too_many_observations_for_the_training_set(fit):
    theta, x = pairs(NORMAL, 1.0, 5000)
    posterior = fit(theta, x, NORMAL, steps=1)
    for method, first in (posterior.sample, (9,)), (posterior.log_likelihood, [0, 0]):
        with pytest.raises(ValueError, match=r"1,000 observations needs \d+,\d+ simulations"):
            method(first, x=x[:1000])


@ALL
@pytest.mark.parametrize(
    "prior",
    [D.Cauchy(0.0, 1.0), D.StudentT(2.0), D.HalfCauchy(1.0), D.LogNormal(0.0, 1.5)],
    ids=lambda prior: type(prior).__name__,
)
def test_long_tailed_priors_keep_their_width_far_out(fit, prior):
    posterior = fit(*pairs(prior, 0.5, 10_000), prior, rng=0, steps=200)
    for x in 5, 30:
        draws = posterior.sample((2000,), x=x)
        assert draws.mean() == pytest.approx(x, abs=0.25)
        assert draws.std() == pytest.approx(0.5, rel=0.15)


@ALL
def test_heavy_tails_are_refused_where_no_line_fits(fit):
    prior = D.Cauchy(torch.zeros(2), 1)
    theta, x = pairs(prior, 0.5)
    x[:, 1] = np.cbrt(x[:, 1])
    with pytest.raises(ValueError, match="heavy tails"):
        fit(theta, x, prior)


@ALL
def test_dates_are_right_in_float64_and_refused_in_float32(fit):
    exact = D.Uniform(*torch.tensor([2458500.0, 2459500.0], dtype=torch.float64))
    theta, x = pairs(exact, 0.01)
    posterior = fit(theta, x, exact, rng=0, steps=50)
    assert follows(posterior.sample((2000,), x=2459000.37), stats.norm(2459000.37, 0.01))
    with pytest.raises(ValueError, match="observation is float32"):
        posterior.sample((9,), x=torch.tensor([2459000.37]))
    with pytest.raises(ValueError, match="float64"):
        fit(theta, x, D.Uniform(2458500.0, 2459500.0), steps=1).sample((9,), x=2459000.37)
    with pytest.raises(ValueError, match="float64"):
        fit(theta.astype(np.float32), x, exact, steps=1).sample((9,), x=2459000.37)
    with pytest.raises(ValueError, match="float64"):
        fit(theta, x, D.Uniform(2459000.0, 2459001.0))


@ALL
def test_masked_values(fit):
    theta, x = pairs(BOX, 0.3, 200)
    masked = np.ma.masked_greater(x, 1)
    posterior = fit(theta, np.ma.array(x), BOX, steps=1)  # nothing is masked
    for call in (
        lambda: fit(theta, masked, BOX),
        lambda: fit(theta, list(masked), BOX),
        lambda: fit(np.ma.masked_greater(theta, 0.9), x, BOX),
        lambda: posterior.sample((9,), x=np.ma.masked_equal([0, -999], -999)),
        lambda: rejection_abc(theta, masked, [0, 0]),
        lambda: Sky().rate_map(np.ma.masked_equal([1, 0], 0), np.ones((2, 2))),
    ):
        with pytest.raises(ValueError, match="masked"):
            call()


def test_sparse_columns_are_in_range_and_far_counts_are_not():
    def spectrum(rng):
        return rng.gamma(rng.poisson(45 * np.exp(-0.8 * np.arange(20)), (3000, 20)))

    for rng in map(np.random.default_rng, range(20)):
        check_range(spectrum(rng), seen_range(spectrum(rng)), "x")
    theta = rng.uniform(0, 20, 5000)
    with pytest.raises(ValueError, match="unlike any simulation"):
        rejection_abc(theta, rng.poisson(theta), 60)


@ALL
def test_sbc_is_not_refused_for_a_network_that_saw_few_simulations(fit):
    theta, x = pairs(BOX, 0.3, 3100)
    posterior = fit(theta[:100], np.sinh(2 * x[:100]), BOX, rng=0, steps=100)
    fresh = np.sinh(2 * x[100:] if fit is fit_npe else 2 * x[100:110])
    assert BOX.log_prob(posterior.sample_batched((20,), fresh)).isfinite().all()


def test_a_constant_float64_column_is_not_mistaken_for_a_date():
    theta, x = pairs(BOX, 0.3, 200)
    x, layer = np.column_stack([x, np.full(200, 0.1)]), nn.Linear(3, 2)
    for featurizer in None, layer, lambda x: layer(x):
        posterior = fit_npe(theta, x, BOX, featurizer=featurizer, steps=1)
        assert posterior.sample((5,), x=torch.tensor(x[0]).float()).shape == (5, 2)


@ALL
def test_an_angle_stays_in_one_turn(fit):
    prior = D.VonMises(3.0, 1.0)
    theta, _ = pairs(prior, 0, 500)
    x = np.random.default_rng(0).normal(np.column_stack([np.cos(theta), np.sin(theta)]), 0.3)
    assert fit(theta, x, prior, rng=0, steps=5).sample((500,), x=[-1, 0]).abs().max() <= np.pi
